[
  (block) (parameter_list) (initializer_list) (instruction)
  (section) (source_section) (code_block) (metadata_section) (metadata)
] @indent

["}" ")"] @outdent

; A label stands one step to the left of its instructions.
(label) @outdent
