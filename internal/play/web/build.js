// Bundles the page into ../page/assets, with the licence of each package that went into it.
import { readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const outdir = "../page/assets";

const { metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "play" },
    { in: "src/styles/index.css", out: "play" },
  ],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
  banner: {
    js: "// Generated from internal/play/web by `npm run build`. Its third-party licences are in licences.txt.",
  },
});

const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
let notices = "The playground's page includes these packages.\n";
for (const folder of [...new Set(folders)].sort()) {
  const { name, version } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  notices += `\n== ${name} ${version} ==\n\n${await readFile(`${folder}/LICENSE`, "utf8")}`;
}
await writeFile(`${outdir}/licences.txt`, notices);
