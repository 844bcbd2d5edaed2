// Bundles the front end into the Python package, so that installing tagdrift needs no Node.
// With --check it writes nothing, and fails if the committed bundle is out of date.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const OUT = "../services/tagdrift/web/static";

const { outputFiles, metafile } = await build({
  entryPoints: { bundle: "src/app.jsx" },
  outdir: OUT,
  bundle: true,
  minify: true,
  lineLimit: 200,
  format: "esm",
  jsx: "automatic",
  jsxImportSource: "preact",
  loader: { ".woff2": "dataurl" },
  metafile: true,
  write: false,
});

// A report is passed around on its own, so it carries the libraries' licences.
const packages = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1] ?? [],
);
const licences = [...new Set(packages)].sort().map((name) => {
  const file = readdirSync(`node_modules/${name}`).find((entry) => entry.startsWith("LICENSE"));
  return `== ${name}\n${readFileSync(`node_modules/${name}/${file}`, "utf8")}`;
});

for (const { path, text } of [
  ...outputFiles,
  { path: `${OUT}/licences.txt`, text: licences.join("\n") },
]) {
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`${path} is out of date; run \`make bundle\`.`);
    process.exitCode = 1;
  }
}
