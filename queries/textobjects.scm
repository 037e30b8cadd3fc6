; The capture names are Neovim's, and Helix's copy is derived from this file.

[(kernel) (function) (kernel_prototype) (function_prototype)] @function.outer
(kernel body: (block) @function.inner)
(function body: (block) @function.inner)

(block) @block.outer @block.inner

(instruction) @statement.outer @statement.inner

(parameter_list (parameter) @parameter.inner @parameter.outer . ","? @parameter.outer)
(argument_list (_) @parameter.inner @parameter.outer . ","? @parameter.outer)
(instruction operand: (_) @parameter.inner @parameter.outer . ","? @parameter.outer)

(comment) @comment.inner
(comment)+ @comment.outer
