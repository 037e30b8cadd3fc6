; Helix colours the uses of a definition with the scope that follows `local.definition.`. If the theme has that
; scope, it runs this query over the whole file at each key, which is too slow for compiler output. So the scope
; is one that a theme has to ask for. Without it, parameters still have their colour in ld.param and st.param.

[(kernel) (function) (kernel_prototype) (function_prototype) (call_prototype) (block)] @local.scope

(parameter name: (identifier) @local.definition.ptx.parameter)

(identifier) @local.reference
