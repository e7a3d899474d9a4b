import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import { createNodeResolver, importX } from "eslint-plugin-import-x";
import ts from "typescript-eslint";

/** Lowest first. A layer may import only those before it, also for types. */
const LAYERS = [
  "src/common",
  "src/editor/model",
  "src/editor/api",
  "src/editor/playback",
  "src/editor/view",
  "src/editor/context.ts",
  "src/editor/commands",
  "src/editor/panels",
  "src/editor/controller",
  "src/editor/video",
  "src/editor/tiers",
  "src/editor/palette",
  "src/editor/suggestions",
  "src/editor/main.ts",
  "src/reader",
];

const zones = [
  ...LAYERS.flatMap((target, index) => LAYERS.slice(index + 1).map((from) => ({ target, from }))),
  // The site and the editor are separate bundles that share only src/common.
  { target: ["src/common", "src/editor", "src/reader"], from: "src/site" },
  { target: "src/site", from: ["src/editor", "src/reader"] },
];

export default defineConfig({
  files: ["**/*.ts"],
  extends: [js.configs.recommended, ts.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  plugins: { "import-x": importX },
  settings: {
    "import-x/extensions": [".ts"],
    "import-x/resolver-next": [createNodeResolver({ extensions: [".ts", ".js"] })],
  },
  rules: {
    "@typescript-eslint/no-confusing-void-expression": [
      "error",
      { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
    ],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    "import-x/no-cycle": ["error", { includeTypes: true, ignoreExternal: true }],
    "import-x/no-restricted-paths": ["error", { basePath: import.meta.dirname, zones }],
  },
});
