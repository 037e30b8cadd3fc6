; For Neovim. Helix's indents are in bindings/python/ptx_ts/editors/runtime/helix.

[
  (block) (parameter_list) (initializer_list) (instruction)
  (section) (source_section) (code_block) (metadata_section) (metadata)
] @indent.begin

(block "}" @indent.branch @indent.end)
(parameter_list ")" @indent.branch @indent.end)
(initializer_list "}" @indent.branch @indent.end)
(section ["{" "}"] @indent.branch)
(section "}" @indent.end)
(source_section ["{" "}"] @indent.branch)
(code_block ["{" "}"] @indent.branch)
(metadata_section ["{" "}"] @indent.branch)
(metadata ["{" "}"] @indent.branch)
(instruction ";" @indent.end)

; A label stands one step to the left of its instructions.
(label) @indent.branch

[(comment) (source_text)] @indent.auto
