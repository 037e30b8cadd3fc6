; A body is folded with its header, so that the fold shows the name.
[(kernel) (function) (kernel_prototype) (function_prototype)] @fold

(block (block) @fold)
(source_file (block) @fold)

[(section) (source_section) (code_block) (metadata_section) (initializer_list) (comment)] @fold
