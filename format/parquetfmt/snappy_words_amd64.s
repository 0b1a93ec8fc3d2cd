//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func findWords(offsets *uint16, words *byte, count int, ignoredBits uint, seen *wordTable)
TEXT ·findWords(SB), NOSPLIT, $0-40
	MOVQ    offsets+0(FP), DI
	MOVQ    words+8(FP), SI
	MOVQ    count+16(FP), R8
	SHLQ    $3, R8
	MOVQ    ignoredBits+24(FP), R9
	MOVQ    seen+32(FP), R10
	MOVQ    $const_scatter, R12
	MOVL    $8, R13
	MOVL    $8, CX
	PCALIGN $32

word:
	SHRXQ   R9, (SI)(CX*1), BX
	IMULQ   R12, BX
	SHRQ    $(64-const_wordTableBits), BX
	MOVWLZX (R10)(BX*2), AX
	MOVW    CX, (R10)(BX*2)
	MOVL    CX, DX
	SUBW    AX, DX
	CMOVLEQ R13, DX
	ADDQ    $2, DI
	MOVW    DX, (DI)
	ADDQ    $8, CX
	CMPQ    CX, R8
	JB      word
	RET

// func encodeWords(dst, words *byte, count int, offsets *uint16, elements *wordElementTable) (written int)
TEXT ·encodeWords(SB), NOSPLIT, $0-48
	MOVQ    dst+0(FP), DI
	MOVQ    words+8(FP), SI
	MOVQ    count+16(FP), R8
	LEAQ    (SI)(R8*8), R8
	MOVQ    offsets+24(FP), R10
	MOVQ    elements+32(FP), R11
	MOVL    $8, R13
	MOVQ    (SI), AX
	ADDQ    $8, SI
	PCALIGN $32

word:
	// BX: how many last bits it shares with the word at the offset in DX, or with its neighbour if those are as many.
	MOVQ    AX, R14
	MOVQ    (SI), AX
	ADDQ    $2, R10
	MOVWLZX (R10), DX
	MOVQ    SI, BX
	SUBQ    DX, BX
	MOVQ    (BX), BX
	XORQ    AX, BX
	XORQ    AX, R14
	LZCNTQ  BX, BX
	LZCNTQ  R14, R14
	ANDL    $-8, BX
	CMPL    R14, BX
	CMOVLCC R14, BX
	CMOVLCC R13, DX
	SHRL    $3, BX

	// Both elements are always stored, and one that is not needed is overwritten.
	CMPL    DX, $const_nearOffset
	ADCL    BX, BX
	MOVBLZX wordElements_literalTag(R11)(BX*8), R14
	MOVB    R14, (DI)
	MOVQ    AX, 1(DI)
	MOVBLZX wordElements_literalSize(R11)(BX*8), R14
	MOVL    DX, R9
	SHRL    $3, R9
	ANDL    wordElements_offsetInTag(R11)(BX*8), R9
	SHLL    $8, DX
	ORL     R9, DX
	MOVBLZX wordElements_copyTag(R11)(BX*8), R15
	ORL     R15, DX
	MOVL    DX, (DI)(R14*1)
	MOVBLZX wordElements_size(R11)(BX*8), R14
	ADDQ    R14, DI

	ADDQ $8, SI
	CMPQ SI, R8
	JB   word
	SUBQ dst+0(FP), DI
	MOVQ DI, written+40(FP)
	RET
