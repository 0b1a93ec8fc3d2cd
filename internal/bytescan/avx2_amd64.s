//go:build !purego

#include "textflag.h"

// MATCH stores where the 64 bytes in Y4 and Y5 equal the wanted byte.
#define MATCH(wanted, offset) \
	VPCMPEQB  wanted, Y4, Y6 \
	VPCMPEQB  wanted, Y5, Y7 \
	VPMOVMSKB Y6, AX         \
	VPMOVMSKB Y7, BX         \
	SHLQ      $32, BX        \
	ORQ       BX, AX         \
	MOVQ      AX, offset(DI)

// SPLAT fills a vector with a 32-bit pattern.
#define SPLAT(pattern, x, y) \
	MOVL         $pattern, AX \
	VMOVD        AX, x        \
	VPBROADCASTD x, y

// func classifyAVX2(masks *Masks, text *byte, words int, wanted *[4]byte) (ascii bool)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-33
	MOVQ         masks+0(FP), DI
	MOVQ         text+8(FP), SI
	MOVQ         words+16(FP), CX
	MOVQ         wanted+24(FP), AX
	VPBROADCASTB 0(AX), Y0
	VPBROADCASTB 1(AX), Y1
	VPBROADCASTB 2(AX), Y2
	VPBROADCASTB 3(AX), Y3
	VPXOR        Y8, Y8, Y8

word:
	VMOVDQU (SI), Y4
	VMOVDQU 32(SI), Y5
	VPOR    Y4, Y8, Y8
	VPOR    Y5, Y8, Y8
	MATCH(Y0, 0)
	MATCH(Y1, 8)
	MATCH(Y2, 16)
	MATCH(Y3, 24)
	ADDQ    $64, SI
	ADDQ    $32, DI
	DECQ    CX
	JNZ     word

	VPMOVMSKB Y8, AX
	TESTL     AX, AX
	SETEQ     ascii+32(FP)
	VZEROUPPER
	RET

// PLACES writes eight positions for one byte of the set, and keeps as many as it
// has bits. Y0 holds the position of the byte's first bit.
#define PLACES(offset) \
	MOVBLZX   offset(SI), AX   \
	VPMOVZXBD (DX)(AX*8), Y2   \
	POPCNTL   AX, AX           \
	VPADDD    Y0, Y2, Y2       \
	VPADDD    Y1, Y0, Y0       \
	VMOVDQU   Y2, (DI)         \
	LEAQ      (DI)(AX*4), DI

// func positionsAVX2(dst *uint32, set *uint64, words int, places *[256][8]byte)
TEXT ·positionsAVX2(SB), NOSPLIT, $0-32
	MOVQ  dst+0(FP), DI
	MOVQ  set+8(FP), SI
	MOVQ  words+16(FP), CX
	MOVQ  places+24(FP), DX
	VPXOR Y0, Y0, Y0
	SPLAT(8, X1, Y1)

word:
	PLACES(0)
	PLACES(1)
	PLACES(2)
	PLACES(3)
	PLACES(4)
	PLACES(5)
	PLACES(6)
	PLACES(7)
	ADDQ $8, SI
	DECQ CX
	JNZ  word

	VZEROUPPER
	RET

// func validAVX2(text *byte, vectors int, tables *[3][16]byte) (valid bool)
TEXT ·validAVX2(SB), NOSPLIT, $0-25
	MOVQ           text+0(FP), SI
	MOVQ           vectors+8(FP), CX
	MOVQ           tables+16(FP), DX
	VBROADCASTI128 0(DX), Y0
	VBROADCASTI128 16(DX), Y1
	VBROADCASTI128 32(DX), Y2
	SPLAT(0x0F0F0F0F, X3, Y3)
	SPLAT(0x60606060, X4, Y4)
	SPLAT(0x70707070, X5, Y5)
	SPLAT(0x80808080, X6, Y6)
	VPXOR          Y7, Y7, Y7

vector:
	// The faults of each byte paired with the one before it.
	VMOVDQU -1(SI), Y8
	VMOVDQU (SI), Y10
	VPSRLW  $4, Y8, Y9
	VPSRLW  $4, Y10, Y10
	VPAND   Y3, Y8, Y8
	VPAND   Y3, Y9, Y9
	VPAND   Y3, Y10, Y10
	VPSHUFB Y9, Y0, Y9
	VPSHUFB Y8, Y1, Y8
	VPSHUFB Y10, Y2, Y10
	VPAND   Y9, Y8, Y8
	VPAND   Y10, Y8, Y8

	// Two tails must stand exactly where a lead of E0 or more is two bytes back,
	// or one of F0 or more is three back.
	VMOVDQU  -2(SI), Y9
	VMOVDQU  -3(SI), Y10
	VPSUBUSB Y4, Y9, Y9
	VPSUBUSB Y5, Y10, Y10
	VPOR     Y10, Y9, Y9
	VPAND    Y6, Y9, Y9
	VPXOR    Y9, Y8, Y8
	VPOR     Y8, Y7, Y7
	ADDQ     $32, SI
	DECQ     CX
	JNZ      vector

	VPTEST Y7, Y7
	SETEQ  valid+24(FP)
	VZEROUPPER
	RET

// func indexAVX2(text *byte, size int, special *Special) int
TEXT ·indexAVX2(SB), NOSPLIT, $0-32
	MOVQ         text+0(FP), SI
	MOVQ         size+8(FP), BX
	MOVQ         special+16(FP), AX
	VPBROADCASTB (AX), Y4
	VPBROADCASTB 1(AX), Y5
	MOVL         $0x1F, AX
	VMOVQ        AX, X6
	VPBROADCASTB X6, Y6
	SUBQ         $32, BX // the last vector overlaps the one before
	XORL         CX, CX

loop:
	VMOVDQU   (SI)(CX*1), Y0
	VPCMPEQB  Y0, Y4, Y1
	VPCMPEQB  Y0, Y5, Y2
	VPMINUB   Y0, Y6, Y3
	VPCMPEQB  Y0, Y3, Y3
	VPOR      Y1, Y2, Y1
	VPOR      Y1, Y3, Y1
	VPMOVMSKB Y1, AX
	TESTL     AX, AX
	JNZ       found
	ADDQ      $32, CX
	CMPQ      CX, BX
	JBE       loop
	SUBQ      $32, CX
	CMPQ      CX, BX
	MOVQ      BX, CX
	JB        loop
	MOVQ      $-1, ret+24(FP)
	VZEROUPPER
	RET

found:
	TZCNTL AX, AX
	ADDQ   CX, AX
	MOVQ   AX, ret+24(FP)
	VZEROUPPER
	RET
