; inherits: cpp,_ptx-asm
