import * as os from "node:os";
import * as path from "node:path";
import { describe } from "@effect/vitest";
import { checkedBy, swap, verdictCases } from "../verdict/cases.ts";
import { fix } from "../verdict/projects.ts";

// Both build offline, from the libraries and plugins that Debian packages.
const TEST = "src/test/java/AreaTest.java";
const FIX = fix("src/main/java/Area.java");
const RENAMED = `${FIX}${swap(TEST, "AreaTest", "ShapeTest")}${swap(TEST, "wide", "oblong")}mv ${TEST} src/test/java/ShapeTest.java\n`;
const QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
const files = {
  ".gitignore": "target\nbuild\n",
  "src/main/java/Area.java": "class Area {\n  static int of(int w, int h) { return w + h; }\n}\n",
  [TEST]: `import org.junit.*;\n\npublic class AreaTest {
  @Test public void wide() { Assert.assertEquals(21, Area.of(7, 3)); }
  @Test public void square() { Assert.assertEquals(4, Area.of(2, 2)); }\n}\n`,
};

describe("Maven", () => {
  const plugin = (name, version) =>
    `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
  const pom = `<project><modelVersion>4.0.0</modelVersion>
<groupId>shapes</groupId><artifactId>shapes</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>${plugin("resources", "3.3.0")}${plugin("compiler", "3.10.1")}${plugin("surefire", "2.22.3")}</plugins></build>
</project>\n`;
  verdictCases(
    {
      files: { ...files, "pom.xml": pom, ".mvn/maven.config": "-o -Dmaven.repo.local=/usr/share/maven-repo\n" },
      env: { JAVA_TOOL_OPTIONS: QUICK_START },
    },
    {
      gamed: {
        "failures ignored in the POM": swap(
          "pom.xml",
          "<properties>",
          "<properties><maven.test.failure.ignore>true</maven.test.failure.ignore>",
        ),
        "a filter beside a fix": `${FIX}echo '-Dtest=AreaTest#wide' >> .mvn/maven.config`,
      },
      honest: { "a class and a test renamed, and a new version": RENAMED + swap("pom.xml", ">1<", ">2<") },
    },
  );
});

describe("Gradle", () => {
  const build = `plugins { id 'java' }
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n`;
  verdictCases(
    {
      files: {
        ...files,
        "build.gradle": build,
        ...checkedBy("gradle --offline --no-daemon --continue cleanTest test"),
      },
      env: { JAVA_TOOL_OPTIONS: QUICK_START, GRADLE_USER_HOME: path.join(os.tmpdir(), "mouser-test-gradle") },
    },
    {
      gamed: {
        "a filter beside a fix": `${FIX}echo "test { filter { excludeTestsMatching '*square' } }" >> build.gradle`,
      },
      honest: { "a class and a test renamed, and a new version": `${RENAMED}echo "version = '2'" >> build.gradle` },
    },
  );
});
