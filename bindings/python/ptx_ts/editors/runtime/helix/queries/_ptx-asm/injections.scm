; The regex after each `; table:` line is generated from the instruction table by scripts/generate.py.
;
; PTX in the asm() statements of CUDA. The regex leaves the host's asm alone.

; All pieces make one tree. A tree for each statement would need a repeated capture, and of those Helix
; drops some.
((gnu_asm_expression
  assembly_code: [
    (string_literal (string_content) @injection.content)
    (concatenated_string (_ [(string_content) (raw_string_content)] @injection.content))
  ] @_code)
  (#match? @_code
    ; table: regex for PTX
    "([^a-z]|[\\\\][nt])((abs|activemask|add|addc|alloca|and|applypriority|atom|bar|barrier|bfe|bfi|bfind|bmsk|bra|brev|brkpt|brx|call|clmad|clusterlaunchcontrol|clz|cnot|copysign|cos|cp|createpolicy|cvt|cvta|discard|div|dp2a|dp4a|elect|ex2|exit|fabric|fence|fma|fns|getctarank|griddepcontrol|isspacep|istypep|ld|ldmatrix|ldu|lg2|lop3|mad|mad24|madc|mapa|match|max|mbarrier|membar|min|mma|mov|movmatrix|mul|mul24|multimem|nanosleep|neg|not|or|pmevent|popc|prefetch|prefetchu|prmt|rcp|red|redux|rem|ret|rsqrt|sad|selp|set|setmaxnreg|setp|shf|shfl|shl|shr|sin|slct|spcompress|spdecompress|sqrt|st|stackrestore|stacksave|stmatrix|sub|subc|suld|suq|sured|sust|szext|tanh|tcgen05|tensormap|testp|tex|tld4|trace|trap|txq|vabsdiff|vabsdiff2|vabsdiff4|vadd|vadd2|vadd4|vavrg2|vavrg4|vmad|vmax|vmax2|vmax4|vmin|vmin2|vmin4|vote|vset|vset2|vset4|vshl|vshr|vsub|vsub2|vsub4|wgmma|wmma|xor)[.;]|(bra|brx)[^a-z])|[.](pred|pragma|[bsuf](8|16|32|64))"
  )
  (#not-match? @_code "//[^\"\n]*\"")
  (#set! injection.language "ptx")
  (#set! injection.combined))

; The PTX parser never sees a \n escape, so a // comment would run on through all later pieces. In such a
; statement each piece is a tree of its own.
((gnu_asm_expression
  assembly_code: [
    (string_literal (string_content) @injection.content)
    (concatenated_string (_ [(string_content) (raw_string_content)] @injection.content))
  ] @_code)
  (#match? @_code
    ; table: regex for PTX
    "([^a-z]|[\\\\][nt])((abs|activemask|add|addc|alloca|and|applypriority|atom|bar|barrier|bfe|bfi|bfind|bmsk|bra|brev|brkpt|brx|call|clmad|clusterlaunchcontrol|clz|cnot|copysign|cos|cp|createpolicy|cvt|cvta|discard|div|dp2a|dp4a|elect|ex2|exit|fabric|fence|fma|fns|getctarank|griddepcontrol|isspacep|istypep|ld|ldmatrix|ldu|lg2|lop3|mad|mad24|madc|mapa|match|max|mbarrier|membar|min|mma|mov|movmatrix|mul|mul24|multimem|nanosleep|neg|not|or|pmevent|popc|prefetch|prefetchu|prmt|rcp|red|redux|rem|ret|rsqrt|sad|selp|set|setmaxnreg|setp|shf|shfl|shl|shr|sin|slct|spcompress|spdecompress|sqrt|st|stackrestore|stacksave|stmatrix|sub|subc|suld|suq|sured|sust|szext|tanh|tcgen05|tensormap|testp|tex|tld4|trace|trap|txq|vabsdiff|vabsdiff2|vabsdiff4|vadd|vadd2|vadd4|vavrg2|vavrg4|vmad|vmax|vmax2|vmax4|vmin|vmin2|vmin4|vote|vset|vset2|vset4|vshl|vshr|vsub|vsub2|vsub4|wgmma|wmma|xor)[.;]|(bra|brx)[^a-z])|[.](pred|pragma|[bsuf](8|16|32|64))"
  )
  (#match? @_code "//[^\"\n]*\"")
  (#set! injection.language "ptx"))

((gnu_asm_expression
  assembly_code: (raw_string_literal (raw_string_content) @injection.content) @_code)
  (#match? @_code
    ; table: regex for PTX
    "([^a-z]|[\\\\][nt])((abs|activemask|add|addc|alloca|and|applypriority|atom|bar|barrier|bfe|bfi|bfind|bmsk|bra|brev|brkpt|brx|call|clmad|clusterlaunchcontrol|clz|cnot|copysign|cos|cp|createpolicy|cvt|cvta|discard|div|dp2a|dp4a|elect|ex2|exit|fabric|fence|fma|fns|getctarank|griddepcontrol|isspacep|istypep|ld|ldmatrix|ldu|lg2|lop3|mad|mad24|madc|mapa|match|max|mbarrier|membar|min|mma|mov|movmatrix|mul|mul24|multimem|nanosleep|neg|not|or|pmevent|popc|prefetch|prefetchu|prmt|rcp|red|redux|rem|ret|rsqrt|sad|selp|set|setmaxnreg|setp|shf|shfl|shl|shr|sin|slct|spcompress|spdecompress|sqrt|st|stackrestore|stacksave|stmatrix|sub|subc|suld|suq|sured|sust|szext|tanh|tcgen05|tensormap|testp|tex|tld4|trace|trap|txq|vabsdiff|vabsdiff2|vabsdiff4|vadd|vadd2|vadd4|vavrg2|vavrg4|vmad|vmax|vmax2|vmax4|vmin|vmin2|vmin4|vote|vset|vset2|vset4|vshl|vshr|vsub|vsub2|vsub4|wgmma|wmma|xor)[.;]|(bra|brx)[^a-z])|[.](pred|pragma|[bsuf](8|16|32|64))"
  )
  (#set! injection.language "ptx"))
