import * as Xml from "effect/encoding/Xml";
import * as Result from "effect/Result";

export interface JunitCase {
  readonly attributes: Readonly<Record<string, string>>;
  readonly status: "passed" | "failed" | "skipped";
  /** The message of its error, if it has one. */
  readonly error: string | undefined;
}

const casesIn = (element: Xml.Element): ReadonlyArray<JunitCase> => {
  if (element.name !== "testcase")
    return element.children.flatMap((child) => (typeof child === "string" ? [] : casesIn(child)));
  const [error] = Xml.children(element, "error");
  const failed = error !== undefined || Xml.children(element, "failure").length > 0;
  const status = failed ? "failed" : Xml.children(element, "skipped").length > 0 ? "skipped" : "passed";
  return [{ attributes: element.attributes, status, error: error?.attributes.message }];
};

/** The cases of any number of JUnit XML documents that follow one another. */
export const junitCases = (text: string): ReadonlyArray<JunitCase> =>
  text
    // Captured output is most of a report's size, and can hold anything.
    .replace(/<!\[CDATA\[[\s\S]*?\]\]>/g, "")
    .split(/<\?xml[^>]*>/)
    .flatMap((document) =>
      Result.match(Xml.parse(document, { maxElementSize: Infinity, maxTokenSize: Infinity }), {
        onFailure: () => [],
        onSuccess: casesIn,
      }),
    );

/** `adds[2-3]` and `adds(int, int)[1]` are both cases of `adds`. */
export const withoutParameters = (name: string): string => name.replace(/^([\w$]+)[([{].*$/s, "$1");
