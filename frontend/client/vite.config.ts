import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  build: {
    outDir: "../static/built",
    emptyOutDir: true,
    modulePreload: false,
    rollupOptions: {
      input: { work: "src/work.tsx", lead: "src/lead/main.ts" },
      // Django's templates refer to these files by name.
      output: { entryFileNames: "[name].js", assetFileNames: "[name][extname]" },
    },
  },
});
