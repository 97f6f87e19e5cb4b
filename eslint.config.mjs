import js from "@eslint/js";
import typescript from "typescript-eslint";
import { oneWayImports } from "./scripts/lint-imports.mjs";

export default typescript.config(
  { ignores: ["dist", ".sandbox"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-undef": "off",
      "max-lines": ["error", 400],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
      // `require` is how a stack loads only the platform and the SDKs that it uses.
      "@typescript-eslint/no-require-imports": "off",
    },
  },
  {
    files: ["**/*.ts"],
    ignores: ["tests/**"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["**/*.ts"],
    ignores: ["tests/**"],
    plugins: { local: { rules: { "one-way-imports": oneWayImports } } },
    rules: { "local/one-way-imports": "error" },
  },
  {
    // A stand-in that shared the product's logic or constants would agree with it by construction.
    files: ["sandbox/**", "tests/e2e/support/{libvirt,model,openstack}/**", "tests/e2e/support/{bastion,bind}.ts"],
    ignores: ["sandbox/common/kubernetes.ts"],
    rules: {
      "no-restricted-imports": [
        "error",
        {
          patterns: [
            {
              regex: "^(\\.\\./)+(components|stacks|platforms|cli)(/|$)",
              message: "Write a stand-in from upstream's source. The API client is in sandbox/common/kubernetes.ts.",
            },
          ],
        },
      ],
    },
  },
);
