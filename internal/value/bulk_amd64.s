//go:build !purego

#include "textflag.h"
#include "go_asm.h"
#include "bulk_amd64.h"

// Constants live in the frame, each repeated in all four lanes.
#define MINUS     0(SP)
#define LOWBYTE   32(SP)
#define MARK      64(SP)
#define ZEROS     96(SP)
#define NINES     128(SP)
#define ONES      160(SP)
#define TENS      192(SP)
#define HUNDREDS  224(SP)
#define MYRIAD    256(SP)
#define EIGHT     288(SP)
#define SIXTYFOUR 320(SP)
#define ONE       352(SP)
#define THREE     384(SP)
#define TWOTO52   416(SP)
#define PLAIN     448(SP)
#define GROUPLIKE 480(SP)
#define BELOW     512(SP)
#define ABOVE     544(SP)

// ALIGN_DIGITS puts the values of the Y2 digits in Y0 behind zeros. Y6: the first is zero.
#define ALIGN_DIGITS \
	VPXOR     ZEROS, Y0, Y0   \
	VPAND     LOWBYTE, Y0, Y6 \
	VPCMPEQQ  Y14, Y6, Y6     \
	VPSLLQ    $3, Y2, Y4      \
	VMOVDQU   SIXTYFOUR, Y5   \
	VPSUBQ    Y4, Y5, Y4      \
	VPSLLVQ   Y4, Y0, Y0

// CHECK_DIGITS starts Y1, which gathers what is wrong as any bit in a lane: no digit, a
// length past eight, nothing before the mark, a needless zero. It takes a lone zero off Y7.
#define CHECK_DIGITS \
	VPSUBUSB  NINES, Y0, Y1 \
	VPCMPGTQ  EIGHT, Y2, Y4 \
	VPOR      Y4, Y1, Y1    \
	VPCMPGTQ  Y2, Y14, Y4   \
	VPOR      Y4, Y1, Y1    \
	VPCMPEQQ  Y14, Y7, Y4   \
	VPOR      Y4, Y1, Y1    \
	VPCMPGTQ  ONE, Y7, Y4   \
	VPAND     Y6, Y4, Y4    \
	VPOR      Y4, Y1, Y1    \
	VPADDQ    Y6, Y7, Y7

// func numeralsAVX2(w *walker, rule *numeralRule, rows int, out *int64, rest *int32, places *[16][4]int32) (left int)
TEXT ·numeralsAVX2(SB), 0, $576-56
	WALKER
	MOVQ rule+8(FP), R11
	MOVQ rows+16(FP), CX
	MOVQ out+24(FP), DI
	MOVQ rest+32(FP), R12
	MOVQ places+40(FP), R13

	CONSTANT(0x2D, MINUS)
	CONSTANT(0xFF, LOWBYTE)
	CONSTANT(0x3030303030303030, ZEROS)
	CONSTANT(0x0909090909090909, NINES)
	CONSTANT(0x0101010101010101, ONES)
	CONSTANT(0x010A010A010A010A, TENS)
	CONSTANT(0x0001006400010064, HUNDREDS)
	CONSTANT(10000, MYRIAD)
	CONSTANT(8, EIGHT)
	CONSTANT(64, SIXTYFOUR)
	CONSTANT(1, ONE)
	CONSTANT(3, THREE)
	CONSTANT(0x4330000000000000, TWOTO52)
	MOVQ  $0x0101010101010101, AX
	IMULQ numeralRule_mark(R11), AX
	SPLAT(MARK)
	MOVQ  numeralRule_plain(R11), AX
	SPLAT(PLAIN)
	MOVQ  numeralRule_groupLike(R11), AX
	SPLAT(GROUPLIKE)
	MOVQ  numeralRule_below(R11), AX
	SPLAT(BELOW)
	MOVQ  numeralRule_above(R11), AX
	SPLAT(ABOVE)

	MOVQ numeralRule_plain(R11), R14 // whether any numeral may have a mark
	ORQ  numeralRule_groupLike(R11), R14

	VPXOR    Y14, Y14, Y14 // zero
	VPCMPEQQ Y13, Y13, Y13 // all ones
	VPXOR    Y12, Y12, Y12 // the most whole digits and, in the high half, the greatest scale
	VPXOR    X11, X11, X11 // the first row

four:
	// Y0 and Y1: the cells' first and second eight bytes. Y2: their lengths.
	FOUR_CELLS
	VPUNPCKLQDQ Y4, Y3, Y0
	VPUNPCKHQDQ Y4, Y3, Y1

	// Y10: negative. Y0: eight bytes from the first digit. Y1: eight from the second.
	VPAND     LOWBYTE, Y0, Y10
	VPCMPEQQ  MINUS, Y10, Y10
	VPADDQ    Y10, Y2, Y2
	VPSRLQ    $8, Y0, Y3
	VPSLLQ    $56, Y1, Y4
	VPOR      Y4, Y3, Y3
	VPSRLQ    $16, Y0, Y4
	VPSLLQ    $48, Y1, Y1
	VPOR      Y4, Y1, Y1
	VBLENDVPD Y10, Y3, Y0, Y0
	VBLENDVPD Y10, Y1, Y3, Y1
	TESTQ     R14, R14
	JZ        unmarked

	// Y3: the cell's bytes before its mark. Y9: it has no mark.
	VPSLLQ   $3, Y2, Y4
	VPSLLVQ  Y4, Y13, Y4 // the bytes past its end
	VPCMPEQB MARK, Y0, Y5
	VPANDN   Y5, Y4, Y6
	VPCMPEQQ Y14, Y6, Y9
	VPOR     Y4, Y5, Y5
	VPADDQ   Y13, Y5, Y3
	VPANDN   Y3, Y5, Y3

	// Y2: the number of digits. Y7: those before the mark. Y8: those after it.
	VPANDN  Y13, Y9, Y4
	VPADDQ  Y4, Y2, Y2
	VPAND   ONES, Y3, Y7
	VPSADBW Y14, Y7, Y7
	VPSUBQ  Y7, Y2, Y8

	// Y0: the digits without the mark.
	VPBLENDVB Y3, Y0, Y1, Y0
	ALIGN_DIGITS
	CHECK_DIGITS

	// Also wrong: nothing after the mark, or a mark that is news.
	VPCMPEQQ  THREE, Y8, Y4
	VPCMPGTQ  THREE, Y7, Y5
	VPOR      Y6, Y5, Y5
	VPANDN    Y4, Y5, Y4
	VMOVDQU   PLAIN, Y5
	VBLENDVPD Y4, GROUPLIKE, Y5, Y5
	VPCMPGTQ  Y14, Y8, Y4
	VPAND     Y4, Y5, Y5
	VPOR      Y9, Y5, Y5
	VPANDN    Y13, Y5, Y5
	VPOR      Y5, Y1, Y1

digits:
	// Y0: the digits as one number. Y3: the factor for their scale.
	VPMADDUBSW TENS, Y0, Y0
	VPMADDWD   HUNDREDS, Y0, Y0
	VPSRLQ     $32, Y0, Y4
	VPMULUDQ   MYRIAD, Y0, Y0
	VPADDQ     Y4, Y0, Y0
	VPERMD     numeralRule_factors(R11), Y8, Y3
	VPBLENDD   $0xAA, Y14, Y3, Y3

	CMPQ numeralRule_float(R11), $0
	JEQ  multiply
	VPOR   TWOTO52, Y0, Y0
	VPOR   TWOTO52, Y3, Y3
	VSUBPD TWOTO52, Y0, Y0
	VSUBPD TWOTO52, Y3, Y3
	VDIVPD Y3, Y0, Y0
	VPSLLQ $63, Y10, Y10
	VPOR   Y10, Y0, Y0
	JMP    store

multiply:
	VPMULUDQ  Y3, Y0, Y0
	VPCMPEQQ  Y14, Y3, Y3
	VPOR      Y3, Y1, Y1
	VMOVDQU   ABOVE, Y4
	VBLENDVPD Y10, BELOW, Y4, Y4
	VPCMPGTQ  Y4, Y0, Y4
	VPOR      Y4, Y1, Y1
	VPXOR     Y10, Y0, Y0
	VPSUBQ    Y10, Y0, Y0

store:
	VMOVDQU  Y0, (DI)
	VPCMPEQQ Y14, Y1, Y1
	VPSLLQ   $32, Y8, Y8
	VPOR     Y8, Y7, Y7
	VPAND    Y1, Y7, Y7
	VPMAXUD  Y7, Y12, Y12

	VMOVMSKPD Y1, AX
	XORL      $15, AX
	POPCNTL   AX, BX
	SHLL      $4, AX
	VPADDD    (R13)(AX*1), X11, X0
	VMOVDQU   X0, (R12)
	LEAQ      (R12)(BX*4), R12
	VPSLLD    $2, X13, X0
	VPSUBD    X0, X11, X11
	ADDQ      $32, DI
	SUBQ      $4, CX
	JNZ       four

	VEXTRACTI128 $1, Y12, X0
	VPMAXUD      X0, X12, X0
	VPSRLDQ      $8, X0, X1
	VPMAXUD      X1, X0, X0
	VMOVQ        X0, numeralRule_whole(R11)
	SUBQ         rest+32(FP), R12
	SHRQ         $2, R12
	MOVQ         R12, left+48(FP)
	VZEROUPPER
	RET

unmarked:
	VMOVDQA Y2, Y7
	VPXOR   Y8, Y8, Y8
	ALIGN_DIGITS
	CHECK_DIGITS
	JMP     digits

// func detectAVX2() bool
TEXT ·detectAVX2(SB), NOSPLIT, $0-1
	MOVB $0, ret+0(FP)
	MOVL $1, AX
	CPUID
	ANDL $(1<<23|1<<27|1<<28), CX // POPCNT, XGETBV and AVX
	CMPL CX, $(1<<23|1<<27|1<<28)
	JNE  done
	XORL CX, CX
	XGETBV
	ANDL $6, AX                   // the system saves vector registers
	CMPL AX, $6
	JNE  done
	MOVL $7, AX
	XORL CX, CX
	CPUID
	ANDL $(1<<3|1<<5), BX         // BMI1 and AVX2
	CMPL BX, $(1<<3|1<<5)
	SETEQ ret+0(FP)

done:
	RET
