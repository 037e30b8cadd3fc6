; The kinds of definition are Neovim's. tree-sitter's own highlighter reads the plain @local.definition.

[(kernel) (function) (kernel_prototype) (function_prototype) (call_prototype) (block)] @local.scope

(parameter name: (identifier) @local.definition @local.definition.parameter)
(variable name: (identifier) @local.definition.var)

(label name: (identifier) @local.definition)
(branch_targets name: (identifier) @local.definition)
(call_targets name: (identifier) @local.definition)

(kernel name: (identifier) @local.definition.function
  (#set! definition.function.scope "parent"))

(function name: (identifier) @local.definition.function
  (#set! definition.function.scope "parent"))

(function_prototype name: (identifier) @local.definition.function
  (#set! definition.function.scope "parent"))

(identifier) @local.reference
