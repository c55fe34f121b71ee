import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import {
  CallToolResultSchema,
  type ContentBlock,
  ErrorCode,
  ListToolsResultSchema,
  McpError as ProtocolError,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import * as Predicate from "effect/Predicate";
import * as Rec from "effect/Record";
import type { ToolDefinition } from "../../services/Model.ts";
import { clip, oneLine } from "../../src/text/clip.ts";

export interface Offer extends ToolDefinition {
  readonly readOnly: boolean;
  readonly run: (
    input: Readonly<Record<string, unknown>>,
    options: RequestOptions,
  ) => Promise<{ ok: boolean; text: string }>;
}

export interface Offers {
  readonly tools: ReadonlyArray<Offer>;
  readonly resources: ReadonlyArray<string>;
  readonly prompts: ReadonlyArray<string>;
}

const READER_LIMITS = { head: 12_000, tail: 4000 };

const allPages = async <Page extends { nextCursor?: string | undefined }>(
  page: (params: { cursor?: string }) => Promise<Page>,
): Promise<Array<Page>> => {
  const pages = [await page({})];
  const seen = new Set<string>();
  for (let cursor = pages[0]?.nextCursor; cursor && !seen.has(cursor); cursor = pages.at(-1)?.nextCursor) {
    seen.add(cursor);
    pages.push(await page({ cursor }));
  }
  return pages;
};

// Servers declare capabilities whose lists they do not implement.
const noneIfUnknown = (error: unknown): Array<never> => {
  if (error instanceof ProtocolError && error.code === ErrorCode.MethodNotFound) return [];
  throw error;
};

const resourceText = (resource: { uri: string } | { uri: string; text: string }): string =>
  "text" in resource ? resource.text : `[binary resource ${resource.uri}, not shown]`;

const blockText = (block: ContentBlock): string => {
  if (block.type === "text") return block.text;
  if (block.type === "resource") return resourceText(block.resource);
  return block.type === "resource_link" ? `[resource ${block.uri}]` : `[${block.mimeType}, not shown]`;
};

const toolOffer = (client: Client, { name, description = "", inputSchema }: Tool): Offer => ({
  name,
  description,
  readOnly: false,
  // OpenAI rejects an object schema that has no properties.
  parameters: { properties: {}, ...Rec.remove(inputSchema, "$schema") },
  run: async (input, options) => {
    const call = { method: "tools/call", params: { name, arguments: input } } as const;
    const { content, structuredContent, isError } = await client.request(call, CallToolResultSchema, options);
    const text = content.map(blockText).join("\n") || (JSON.stringify(structuredContent) ?? "");
    return { ok: !isError, text };
  },
});

const resourceReader = (client: Client, uris: ReadonlyArray<string>): Offer => ({
  name: "read_resource",
  readOnly: true,
  description: oneLine(`Read a resource by its URI: ${uris.join(", ")}`, 1000),
  parameters: { type: "object", properties: { uri: { type: "string" } }, required: ["uri"] },
  run: async ({ uri }, options) => {
    if (typeof uri !== "string") return { ok: false, text: "Give the resource's uri as a string." };
    const { contents } = await client.readResource({ uri }, options);
    return { ok: true, text: clip(contents.map(resourceText).join("\n"), READER_LIMITS) };
  },
});

const promptReader = (client: Client, signatures: ReadonlyArray<string>): Offer => ({
  name: "get_prompt",
  readOnly: true,
  description: oneLine(`Get a prompt by its name: ${signatures.join(", ")}`, 1000),
  parameters: {
    type: "object",
    properties: { name: { type: "string" }, arguments: { type: "object" } },
    required: ["name"],
  },
  run: async ({ name, arguments: given }, options) => {
    if (typeof name !== "string") return { ok: false, text: "Give the prompt's name as a string." };
    const values = Rec.map(Predicate.isObject(given) ? given : {}, (value) =>
      typeof value === "string" ? value : JSON.stringify(value),
    );
    const { messages } = await client.getPrompt({ name, arguments: values }, options);
    const text = messages.map(({ role, content }) => `${role}: ${blockText(content)}`).join("\n");
    return { ok: true, text: clip(text, READER_LIMITS) };
  },
});

/** What a connected server has, with its resources and prompts behind one tool each. */
export const listOffers = async (client: Client, options: RequestOptions): Promise<Offers> => {
  const has = client.getServerCapabilities() ?? {};
  const list: <Page extends { nextCursor?: string | undefined }>(
    capability: unknown,
    page: (params: { cursor?: string }) => Promise<Page>,
  ) => Promise<Array<Page>> = async (capability, page) => (capability ? allPages(page).catch(noneIfUnknown) : []);
  const [toolPages, resourcePages, templatePages, promptPages] = await Promise.all([
    // `listTools` would also compile every output schema, and fail on one that it cannot.
    list(has.tools, (params) => client.request({ method: "tools/list", params }, ListToolsResultSchema, options)),
    list(has.resources, (params) => client.listResources(params, options)),
    list(has.resources, (params) => client.listResourceTemplates(params, options)),
    list(has.prompts, (params) => client.listPrompts(params, options)),
  ]);
  // A tool that runs only as a background task cannot be called.
  const tools = toolPages.flatMap((page) => page.tools).filter((tool) => tool.execution?.taskSupport !== "required");
  const resources = [
    ...resourcePages.flatMap((page) => page.resources.map(({ uri }) => uri)).sort(),
    ...templatePages.flatMap((page) => page.resourceTemplates.map(({ uriTemplate }) => uriTemplate)).sort(),
  ];
  const prompts = promptPages.flatMap((page) => page.prompts);
  const signatures = prompts.map(
    (prompt) => `${prompt.name}(${prompt.arguments?.map(({ name }) => name).join(", ") ?? ""})`,
  );
  return {
    tools: [
      ...tools.map((tool) => toolOffer(client, tool)),
      ...(resources.length > 0 ? [resourceReader(client, resources)] : []),
      ...(prompts.length > 0 ? [promptReader(client, signatures.sort())] : []),
    ],
    resources,
    prompts: prompts.map(({ name }) => name).sort(),
  };
};
