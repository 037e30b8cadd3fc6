(kernel name: (identifier) @name) @definition.function
(function name: (identifier) @name) @definition.function
(alias_directive name: (identifier) @name) @definition.function

(source_file
  (variable_declaration
    variable: (variable name: (identifier) @name) @definition.constant))

; The callee is the first name, before or after the results. In an indirect call it is a register.
([
  (instruction opcode: "call" . operand: (identifier) @name)
  (instruction opcode: "call" . (argument_list) . operand: (identifier) @name)
  (instruction opcode: "call" (modifier) . operand: (identifier) @name)
  (instruction opcode: "call" (modifier) . (argument_list) . operand: (identifier) @name)
] @reference.call
  (#not-match? @name "^[%]"))
