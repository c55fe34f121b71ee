import { readFileSync } from "node:fs";
import * as Effect from "effect/Effect";
import * as Zip from "effect/encoding/Zip";
import * as Stream from "effect/Stream";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

const CONTENT_TYPES = `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".cjs" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".md" ContentType="text/markdown"/>
  <Default Extension=".txt" ContentType="text/plain"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
`;

const packageManifest = ({
  name,
  version,
  publisher,
  displayName,
  description,
  engines,
}) => `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${name}" Version="${version}" Publisher="${publisher}"/>
    <DisplayName>${displayName}</DisplayName>
    <Description xml:space="preserve">${description}</Description>
    <Properties><Property Id="Microsoft.VisualStudio.Code.Engine" Value="${engines.vscode}"/></Properties>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
  </Assets>
</PackageManifest>
`;

/** A rolldown plugin that emits the bundle as `mouser.vsix`, in place of the bare script. */
export const vsix = () => ({
  name: "vsix",
  async generateBundle(_options, bundle) {
    const manifest = { ...JSON.parse(read("manifest.json")), version: JSON.parse(read("../../package.json")).version };
    const files = [
      Zip.file("[Content_Types].xml", CONTENT_TYPES),
      Zip.file("extension.vsixmanifest", packageManifest(manifest)),
      Zip.file("extension/package.json", JSON.stringify(manifest, null, 2)),
      Zip.file("extension/extension.cjs", bundle["extension.cjs"].code),
      Zip.file("extension/README.md", read("../../docs/frontends.md")),
      Zip.file("extension/LICENSE.txt", read("../../LICENSE")),
    ];
    const zip = Stream.fromIterable(files).pipe(Stream.pipeThroughChannel(Zip.encode()), Stream.runCollect);
    delete bundle["extension.cjs"];
    this.emitFile({ type: "asset", fileName: "mouser.vsix", source: Buffer.concat(await Effect.runPromise(zip)) });
  },
});
