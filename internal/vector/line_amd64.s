//go:build !purego

#include "textflag.h"

#define LANES(name, a, b, c, d) \
	DATA name<>+0(SB)/8, $a; \
	DATA name<>+8(SB)/8, $b; \
	DATA name<>+16(SB)/8, $c; \
	DATA name<>+24(SB)/8, $d; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

#define EACH(name, a) LANES(name, a, a, a, a)

// Multiplying by an "over" constant and shifting divides.
EACH(over10000, 109951163)
EACH(times10000, 10000)
EACH(over100, 0x147B147B147B147B)
EACH(times100, 0x0064006400640064)
EACH(over10, 0x199A199A199A199A)
EACH(times10, 0x000A000A000A000A)
EACH(ones, 0x0101010101010101)
EACH(zeroDigits, 0x3030303030303030)
EACH(pointAndZeros, 0x303030303030302E)
EACH(zeroLessMinus, 0x0303030303030303)
EACH(lastDigit, 0x0100000000000000)
EACH(firstDecimal, 0x0100)
EACH(one, 1)
EACH(mostInt, 99999999)
EACH(leastInt, -9999999)
EACH(magnitude, 0x7FFFFFFFFFFFFFFF)
EACH(million, 0x412E848000000000)
EACH(tenMillion, 0x416312D000000000)
EACH(twoTo52, 0x4330000000000000)
EACH(intsStep, 32)
EACH(floatsStep, 64)
LANES(intSlots, 0x800000000, 0x800000008, 0x800000010, 0x800000018)
LANES(floatSlots, 0x1000000000, 0x1000000020, 0x1000000010, 0x1000000030)
LANES(laneBits, 1, 2, 4, 8)

// SPREAD turns numbers below 1e8 into their eight digits, one a byte, the first lowest.
#define SPREAD(x) \
	VPMULUDQ over10000<>(SB), x, Y8;   \
	VPSRLQ   $40, Y8, Y8;              \
	VPMULUDQ times10000<>(SB), Y8, Y9; \
	VPSUBQ   Y9, x, x;                 \
	VPSLLQ   $32, x, x;                \
	VPOR     Y8, x, x;                 \
	VPMULHUW over100<>(SB), x, Y8;     \
	VPSRLW   $3, Y8, Y8;               \
	VPMULLW  times100<>(SB), Y8, Y9;   \
	VPSUBW   Y9, x, x;                 \
	VPSLLD   $16, x, x;                \
	VPOR     Y8, x, x;                 \
	VPMULHUW over10<>(SB), x, Y8;      \
	VPMULLW  times10<>(SB), Y8, Y9;    \
	VPSUBW   Y9, x, x;                 \
	VPSLLW   $8, x, x;                 \
	VPOR     Y8, x, x

// WHOLE turns numbers below 1e8 into text with minus signs in place of leading
// zeros. Y3 gets the spans of the slots in Y13, less those signs but for one
// where negative is set. Y14 is zero.
#define WHOLE(x, negative) \
	SPREAD(x);                            \
	VPOR     lastDigit<>(SB), x, Y8;      \
	VPCMPEQB Y14, Y8, Y8;                 \
	VPADDQ   one<>(SB), Y8, Y9;           \
	VPANDN   Y8, Y9, Y8;                  \
	VPAND    zeroLessMinus<>(SB), Y8, Y9; \
	VPOR     zeroDigits<>(SB), x, x;      \
	VPSUBB   Y9, x, x;                    \
	VPAND    ones<>(SB), Y8, Y8;          \
	VPSADBW  Y14, Y8, Y8;                 \
	VPADDQ   negative, Y8, Y8;            \
	VPSLLQ   $32, Y8, Y9;                 \
	VPADDQ   Y13, Y8, Y3;                 \
	VPSUBQ   Y9, Y3, Y3

// NEXT adds the rows that mask selects to the bits in AX, and compares the next row, CX, with BX.
#define NEXT(mask) \
	VMOVMSKPD mask, R8; \
	SHLQ      CX, R8;   \
	ORQ       R8, AX;   \
	ADDQ      $4, CX;   \
	CMPQ      CX, BX

#define START_SLOTS(slots) \
	MOVQ         spans+0(FP), DI;       \
	MOVQ         values+8(FP), SI;      \
	MOVQ         n+16(FP), BX;          \
	MOVQ         text+24(FP), DX;       \
	MOVQ         at+32(FP), AX;         \
	ADDQ         AX, DX;                \
	VMOVQ        AX, X13;               \
	VPBROADCASTQ X13, Y13;              \
	VPADDQ       slots<>(SB), Y13, Y13; \
	VPXOR        Y14, Y14, Y14;         \
	XORL         AX, AX;                \
	XORL         CX, CX

// func spellIntsAVX2(spans *span, values *int64, n int, text *byte, at int) (left uint64)
TEXT ·spellIntsAVX2(SB), NOSPLIT, $0-48
	START_SLOTS(intSlots)
	VMOVDQU leastInt<>(SB), Y12

loop:
	VMOVDQU  (SI)(CX*8), Y0
	VPCMPGTQ mostInt<>(SB), Y0, Y2
	VPCMPGTQ Y0, Y12, Y1
	VPOR     Y1, Y2, Y2
	VPCMPGTQ Y0, Y14, Y1
	VPXOR    Y1, Y0, Y0
	VPSUBQ   Y1, Y0, Y0
	WHOLE(Y0, Y1)
	VMOVDQU  Y0, (DX)(CX*8)
	VMOVDQU  Y3, (DI)(CX*8)
	VPADDQ   intsStep<>(SB), Y13, Y13
	NEXT(Y2)
	JB       loop
	MOVQ     AX, left+40(FP)
	VZEROUPPER
	RET

// func spellFloatsAVX2(spans *span, values *float64, n int, text *byte, at int) (left uint64)
TEXT ·spellFloatsAVX2(SB), NOSPLIT, $0-48
	START_SLOTS(floatSlots)
	VMOVDQU million<>(SB), Y12
	VMOVDQU twoTo52<>(SB), Y11

loop:
	VMOVDQU  (SI)(CX*8), Y0
	VPCMPGTQ Y0, Y14, Y1
	VPAND    magnitude<>(SB), Y0, Y0

	// A spelling of up to 15 digits that reads as the value is the only one.
	VMULPD   Y12, Y0, Y4
	VROUNDPD $0, Y4, Y4                  // millionths
	VDIVPD   Y12, Y4, Y2
	VCMPPD   $4, Y0, Y2, Y2              // not equal
	VCMPPD   $5, tenMillion<>(SB), Y0, Y5 // not less
	VPOR     Y5, Y2, Y2

	// The whole part and the fraction, as integers.
	VROUNDPD $1, Y0, Y0
	VMULPD   Y12, Y0, Y5
	VSUBPD   Y5, Y4, Y4
	VADDPD   Y11, Y0, Y0
	VPXOR    Y11, Y0, Y0
	VADDPD   Y11, Y4, Y4
	VPXOR    Y11, Y4, Y4
	WHOLE(Y0, Y1)
	SPREAD(Y4)
	VPSRLQ   $8, Y4, Y4 // starts with a zero, where the point goes

	// The span goes without the fraction's trailing zeros.
	VPOR     firstDecimal<>(SB), Y4, Y5
	VPSRLQ   $8, Y5, Y6
	VPOR     Y6, Y5, Y5
	VPSRLQ   $16, Y5, Y6
	VPOR     Y6, Y5, Y5
	VPSRLQ   $32, Y5, Y6
	VPOR     Y6, Y5, Y5
	VPCMPEQB Y14, Y5, Y5
	VPAND    ones<>(SB), Y5, Y5
	VPSADBW  Y14, Y5, Y5
	VPSLLQ   $32, Y5, Y5
	VPSUBQ   Y5, Y3, Y3
	VMOVDQU  Y3, (DI)(CX*8)

	VPOR        pointAndZeros<>(SB), Y4, Y4
	VPUNPCKLQDQ Y4, Y0, Y5
	VPUNPCKHQDQ Y4, Y0, Y6
	VMOVDQU     Y5, (DX)
	VMOVDQU     Y6, 32(DX)
	ADDQ        $64, DX
	VPADDQ      floatsStep<>(SB), Y13, Y13
	NEXT(Y2)
	JB          loop
	MOVQ        AX, left+40(FP)
	VZEROUPPER
	RET

// func cutSpansAVX2(spans *span, offsets *int32, n int, shift uint32) (empty uint64)
TEXT ·cutSpansAVX2(SB), NOSPLIT, $0-40
	MOVQ         spans+0(FP), DI
	MOVQ         offsets+8(FP), SI
	MOVQ         n+16(FP), BX
	MOVL         shift+24(FP), AX
	VMOVQ        AX, X3
	VPBROADCASTQ X3, Y3
	XORL         AX, AX
	XORL         CX, CX

loop:
	VPMOVZXDQ (SI)(CX*4), Y0
	VPMOVZXDQ 4(SI)(CX*4), Y1
	VPCMPEQQ  Y0, Y1, Y2
	VPSUBQ    Y0, Y1, Y1
	VPSLLQ    $32, Y1, Y1
	VPADDD    Y3, Y0, Y0
	VPOR      Y1, Y0, Y0
	VMOVDQU   Y0, (DI)(CX*8)
	NEXT(Y2)
	JB        loop
	MOVQ      AX, empty+32(FP)
	VZEROUPPER
	RET

// func settleAVX2(spans *span, n int, nulls uint64, nullAndFlag *[2]span)
TEXT ·settleAVX2(SB), NOSPLIT, $0-32
	MOVQ         spans+0(FP), DI
	MOVQ         n+8(FP), BX
	MOVQ         nulls+16(FP), AX
	VMOVQ        AX, X1
	VPBROADCASTQ X1, Y1
	MOVQ         nullAndFlag+24(FP), AX
	VPBROADCASTQ (AX), Y2
	VPBROADCASTQ 8(AX), Y3
	VMOVDQU      laneBits<>(SB), Y4

loop:
	VPOR      (DI), Y3, Y0
	VPAND     Y4, Y1, Y5
	VPCMPEQQ  Y4, Y5, Y5
	VPBLENDVB Y5, Y2, Y0, Y0
	VMOVDQU   Y0, (DI)
	VPSRLQ    $4, Y1, Y1
	ADDQ      $32, DI
	SUBQ      $4, BX
	JA        loop
	VZEROUPPER
	RET

// MOVE_REST moves what follows the first 32 of BX bytes at AX in the text.
#define MOVE_REST(again) \
	ADDQ    SI, AX;          \
	MOVL    $32, CX;         \
again:                       \
	VMOVDQU (AX)(CX*1), Y0;  \
	VMOVDQU 32(AX)(CX*1), Y1; \
	VMOVDQU Y0, (DI)(CX*1);  \
	VMOVDQU Y1, 32(DI)(CX*1); \
	ADDQ    $64, CX;         \
	CMPQ    CX, BX;          \
	JB      again

// func joinAVX2(dst, text *byte, prefixes []span, spans *span, stride, rows int) (size int)
TEXT ·joinAVX2(SB), NOSPLIT, $0-72
	MOVQ dst+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ prefixes_base+16(FP), R8
	MOVQ prefixes_len+24(FP), R9
	LEAQ (R8)(R9*8), R9
	MOVQ spans+40(FP), R10
	MOVQ stride+48(FP), R11
	SHLQ $3, R11
	MOVQ rows+56(FP), R12

row:
	MOVQ prefixes_base+16(FP), R8
	MOVQ R10, R13
	PCALIGN $32

cell:
	MOVL    4(R13), DX
	SHRL    $31, DX        // quotes on each side
	MOVL    (R8), AX
	MOVL    4(R8), BX
	ADDL    DX, BX
	VMOVDQU (SI)(AX*1), X0
	VMOVDQU X0, (DI)
	CMPL    BX, $16
	JA      longPrefix

value:
	ADDQ    BX, DI
	MOVL    (R13), AX
	MOVL    4(R13), BX
	ANDL    $0x7FFFFFFF, BX
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU Y0, (DI)
	CMPL    BX, $32
	JA      longValue

next:
	MOVB $0x22, (DI)(BX*1) // a quote
	ADDQ DX, BX
	ADDQ BX, DI
	ADDQ R11, R13
	ADDQ $8, R8
	CMPQ R8, R9
	JB   cell
	ADDQ $8, R10
	DECQ R12
	JNZ  row
	SUBQ dst+0(FP), DI
	MOVQ DI, size+64(FP)
	VZEROUPPER
	RET

longPrefix:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU Y0, (DI)
	CMPL    BX, $32
	JBE     value
	MOVE_REST(morePrefix)
	JMP     value

longValue:
	MOVE_REST(moreValue)
	JMP next

// func joinBareAVX2(dst, text *byte, width int, spans *span, stride, rows int, between, end byte) (size int)
TEXT ·joinBareAVX2(SB), NOSPLIT, $0-64
	MOVQ    dst+0(FP), DI
	MOVQ    text+8(FP), SI
	MOVQ    spans+24(FP), R10
	MOVQ    stride+32(FP), R11
	SHLQ    $3, R11
	MOVQ    rows+40(FP), R12
	MOVBLZX between+48(FP), R14
	MOVBLZX end+49(FP), DX

row:
	MOVQ    width+16(FP), R8
	MOVQ    R10, R13
	PCALIGN $32

value:
	MOVL    (R13), AX
	MOVL    4(R13), BX
	VMOVDQU (SI)(AX*1), X0
	VMOVDQU X0, (DI)
	CMPL    BX, $16
	JA      longValue

next:
	MOVB R14, (DI)(BX*1)
	LEAQ 1(DI)(BX*1), DI
	ADDQ R11, R13
	DECQ R8
	JNZ  value
	MOVB DX, -1(DI)
	ADDQ $8, R10
	DECQ R12
	JNZ  row
	SUBQ dst+0(FP), DI
	MOVQ DI, size+56(FP)
	VZEROUPPER
	RET

longValue:
	VMOVDQU 16(SI)(AX*1), X0
	VMOVDQU X0, 16(DI)
	CMPL    BX, $32
	JBE     next
	MOVE_REST(moreValue)
	JMP     next
