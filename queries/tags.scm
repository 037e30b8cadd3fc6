(kernel name: (identifier) @name) @definition.function
(function name: (identifier) @name) @definition.function
(alias_directive name: (identifier) @name) @definition.function

(source_file
  (variable_declaration
    variable: (variable name: (identifier) @name) @definition.constant))

; The first name of a call is its callee. After a register, as in an indirect call, comes a label.
(instruction
  opcode: "call"
  operand: (identifier) @name
  (#not-match? @name "^[%]")) @reference.call
