[(kernel) (function) (kernel_prototype) (function_prototype) (call_prototype) (block)] @local.scope

(parameter name: (identifier) @local.definition.variable.parameter)

(identifier) @local.reference
