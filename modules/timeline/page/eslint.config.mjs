import js from "@eslint/js";

export default [
	js.configs.recommended,
	{
		languageOptions: { sourceType: "script" },
		rules: {
			// The files share one scope, which only tsc sees whole.
			"no-undef": "off",
			"no-unused-vars": ["error", { vars: "local" }],
			eqeqeq: "error",
			"no-eval": "error",
			"no-shadow": "error",
			"no-var": "error",
			"no-restricted-properties": [
				"error",
				...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
					property,
					message: "Names from a trace must stay text.",
				})),
			],
		},
	},
];
