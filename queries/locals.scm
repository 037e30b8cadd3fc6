; `tree-sitter tags` reads this too, and refuses kinds such as @local.definition.function.

[(kernel) (function) (kernel_prototype) (function_prototype) (call_prototype) (block)] @local.scope

(parameter name: (identifier) @local.definition)
(variable name: (identifier) @local.definition)
(label name: (identifier) @local.definition)
(branch_targets name: (identifier) @local.definition)
(call_targets name: (identifier) @local.definition)

([
  (kernel name: (identifier) @local.definition)
  (function name: (identifier) @local.definition)
  (function_prototype name: (identifier) @local.definition)
  (call_prototype name: (identifier) @local.definition)
]
  (#set! definition.scope "parent"))

(identifier) @local.reference
