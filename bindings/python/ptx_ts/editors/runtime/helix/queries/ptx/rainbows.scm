[(block) (parameter_list) (argument_list) (initializer_list) (vector) (address)] @rainbow.scope

["(" ")" "[" "]" "{" "}"] @rainbow.bracket
