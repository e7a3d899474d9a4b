import { defineConfig, type Plugin } from "vite";

/** WhiteNoise serves the precompressed `.gz` copy of a file to browsers that accept it. */
const gzipPlugin: Plugin = {
  name: "gzip",
  generateBundle: {
    order: "post",
    async handler(_, bundle) {
      for (const file of Object.values(bundle)) {
        const original = new Response(
          (file.type === "chunk" ? file.code : file.source) as BodyInit,
        );
        const compressed = new Response(original.body?.pipeThrough(new CompressionStream("gzip")));
        const source = new Uint8Array(await compressed.arrayBuffer());
        this.emitFile({ type: "asset", fileName: `${file.fileName}.gz`, source });
      }
    },
  },
};

export default defineConfig({
  base: "./",
  plugins: [gzipPlugin],
  build: {
    outDir: "../transcribe/static/built",
    // The oldest browsers in docs/browsers.md. Syntax is lowered for them, but no API is polyfilled.
    target: ["safari16.4", "ios16.4", "firefox128", "chrome111", "edge111"],
    modulePreload: false,
    rolldownOptions: {
      // The templates refer to these file names.
      output: { entryFileNames: "[name].js", assetFileNames: "[name][extname]" },
    },
  },
  // The reader is built separately so that it shares no chunk: the HTML export inlines it.
  builder: {},
  environments: {
    client: {
      build: {
        emptyOutDir: true,
        rolldownOptions: { input: { site: "src/site/main.ts", editor: "src/editor/main.ts" } },
      },
    },
    reader: {
      consumer: "client",
      build: { emptyOutDir: false, rolldownOptions: { input: { reader: "src/reader/main.ts" } } },
    },
  },
});
