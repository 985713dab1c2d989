enum { BLOCK = 256 };
