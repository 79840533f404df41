import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

/** The server sends `name.gz` in place of `name` to browsers that accept it. */
const gzipped: Plugin = {
  name: "gzipped",
  writeBundle({ dir }, bundle) {
    for (const [name, file] of Object.entries(bundle)) {
      const content = file.type === "chunk" ? file.code : file.source;
      writeFileSync(`${dir}/${name}.gz`, gzipSync(content, { level: 9 }));
    }
  },
};

export default defineConfig({
  base: "./",
  plugins: [gzipped],
  build: {
    outDir: "../static/built",
    emptyOutDir: true,
    modulePreload: false,
    rollupOptions: {
      input: {
        work: "src/work.tsx",
        lead: "src/lead/main.ts",
        charts: "src/charts/main.ts",
        explorer: "src/explorer/main.ts",
      },
      // Django's templates refer to these files by name.
      output: { entryFileNames: "[name].js", assetFileNames: "[name][extname]" },
    },
  },
});
