//go:build !purego

#include "textflag.h"
#include "go_asm.h"
#include "bulk_amd64.h"

// A numeral is seen as the three words before its end, each in a vector with those of
// three more cells. A byte's place counts from 1 at the last. A fourth word makes up for an exponent.
#define SPAN 32

#define EARLIEST 0(SP)
#define EXPONENT 32(SP)

EACH(firstPlaces, 0x1112131415161718)
EACH(middlePlaces, 0x090A0B0C0D0E0F10)
EACH(lastPlaces, 0x0102030405060708)
LANES(lowestByte, 0, 0x0808080808080808, 0, 0x0808080808080808)
EACH(span, SPAN)
EACH(mostPlaces, 24)
EACH(exponentPlaces, 0x0102030405000000)
EACH(lowerCase, 0x2020202020202020)
EACH(letterE, 0x6565656565656565)
EACH(plus, 0x2B)
EACH(three, 3)
EACH(wordBits, 64)
EACH(one, 1)
EACH(lowByte, 0xFF)
EACH(noPlace, 0x7F)
EACH(minus, 0x2D)
EACH(zero, 0x30)
EACH(zeros, 0x3030303030303030)
EACH(nines, 0x0909090909090909)
EACH(tens, 0x010A010A010A010A)
EACH(hundreds, 0x0001006400010064)
EACH(myriad, 10000)
EACH(tenTo8, 100000000)
EACH(tenTo16Low, 0x6FC10000)
EACH(tenTo16High, 0x2386F2)
EACH(mostFirst, 999)
EACH(okBit, 0x01000000)

// BOUNDS leaves the next cell's start in AX and its end in a register. DX is that end, or SPAN if greater.
#define BOUNDS(end) \
	MOVL    (R8), AX  \
	MOVL    (R9), end \
	ADDQ    R10, R8   \
	ADDQ    R10, R9   \
	MOVL    $SPAN, DX \
	CMPL    end, DX   \
	CMOVLHI end, DX   \
	SHLQ    $32, end  \
	ORQ     AX, end

// LOW_CELL and HIGH_CELL load a cell's start and its last four words into one half of the vectors.
#define LOW_CELL(end, start, first, others) \
	BOUNDS(end)                     \
	VMOVDQU (SI)(AX*1), start       \
	VMOVDQU -SPAN(SI)(DX*1), first  \
	VMOVDQU -16(SI)(DX*1), others

#define HIGH_CELL(end, start, first, others) \
	BOUNDS(end)                                   \
	VINSERTI128 $1, (SI)(AX*1), start, start      \
	VINSERTI128 $1, -SPAN(SI)(DX*1), first, first \
	VINSERTI128 $1, -16(SI)(DX*1), others, others

// SHIFT_IN moves a word on by the bits in Y6, and fills it from the word before. Y7 has the other bits.
#define SHIFT_IN(before, word) \
	VPSLLVQ Y6, word, word \
	VPSRLVQ Y7, before, Y4 \
	VPOR    Y4, word, word

// VALUES turns a word's digits into their values and clears what lies beyond
// the places in Y7. It leaves the place of any mark in found.
#define VALUES(word, places, found) \
	VPXOR    zeros<>(SB), word, word \
	VPCMPGTB Y7, places, found       \
	VPANDN   word, found, word       \
	VPCMPEQB Y12, word, found        \
	VPAND    places, found, found

// CLOSE_UP moves the bytes before the place in Y7 one on, over the mark. Y4 has the byte that comes in.
#define CLOSE_UP(word, places) \
	VPSLLQ    $8, word, Y5   \
	VPOR      Y4, Y5, Y5     \
	VPCMPGTB  Y7, places, Y4 \
	VPBLENDVB Y4, Y5, word, word

#define EIGHT_DIGITS(word) \
	VPMADDUBSW tens<>(SB), word, word     \
	VPMADDWD   hundreds<>(SB), word, word \
	VPSRLQ     $32, word, Y4              \
	VPMULUDQ   myriad<>(SB), word, word   \
	VPADDQ     Y4, word, word

// func splitAVX2(w *walker, numerals *numeral, rows int, rule *numeralRule)
//
// It refuses a cell that ends within SPAN of the text's start.
TEXT ·splitAVX2(SB), NOSPLIT, $64-32
	WALKER
	MOVQ         numerals+8(FP), DI
	MOVQ         rows+16(FP), CX
	MOVQ         rule+24(FP), R14
	MOVQ         numeralRule_mark(R14), AX
	XORL         $0x30, AX
	VMOVQ        AX, X12
	VPBROADCASTB X12, Y12
	VMOVDQU      firstPlaces<>(SB), Y13
	VMOVDQU      middlePlaces<>(SB), Y14
	VMOVDQU      lastPlaces<>(SB), Y15
	VPXOR        Y11, Y11, Y11
	VMOVDQU      Y11, EXPONENT

four:
	// The lanes hold the cells 0, 2, 1 and 3, the order in which they are stored best.
	// Y0 to Y2: the words. Y3: the first bytes. Y8: the bounds.
	LOW_CELL(R11, X3, X0, X1)
	HIGH_CELL(R12, Y3, Y0, Y1)
	LOW_CELL(R13, X6, X4, X5)
	HIGH_CELL(BX, Y6, Y4, Y5)
	VPUNPCKLQDQ Y6, Y3, Y3
	VPUNPCKLQDQ Y4, Y0, Y6
	VMOVDQU     Y6, EARLIEST
	VPUNPCKHQDQ Y4, Y0, Y0
	VPUNPCKHQDQ Y5, Y1, Y2
	VPUNPCKLQDQ Y5, Y1, Y1
	VMOVQ       R11, X8
	VPINSRQ     $1, R13, X8, X8
	VMOVQ       R12, X4
	VPINSRQ     $1, BX, X4, X4
	VINSERTI128 $1, X4, Y8, Y8

	// Y9: negative. Y3: the first digit is zero. Y8: the length without the sign.
	// Y10 gathers what is wrong, as any bit in a lane.
	VPAND     lowByte<>(SB), Y3, Y9
	VPCMPEQQ  minus<>(SB), Y9, Y9
	VPSRLQ    $8, Y3, Y4
	VBLENDVPD Y9, Y4, Y3, Y3
	VPAND     lowByte<>(SB), Y3, Y3
	VPCMPEQQ  zero<>(SB), Y3, Y3
	VPSRLQ    $32, Y8, Y4
	VPBLENDD  $0xAA, Y11, Y8, Y8
	VPSUBQ    Y8, Y4, Y8
	VPADDQ    Y9, Y8, Y8
	VMOVDQU   span<>(SB), Y5
	VPCMPGTQ  Y4, Y5, Y10
	CMPB      numeralRule_scientific(R14), $0
	JNE       exponent

mark:
	VPCMPGTQ mostPlaces<>(SB), Y8, Y4
	VPOR     Y4, Y10, Y10

	// Y6: the mark's place, or 0. Of several marks at most one is taken out, so the rest are seen.
	VPSHUFB lowestByte<>(SB), Y8, Y7
	VALUES(Y0, Y13, Y4)
	VALUES(Y1, Y14, Y5)
	VALUES(Y2, Y15, Y6)
	VPOR    Y4, Y5, Y5
	VPOR    Y5, Y6, Y6
	VPSADBW Y11, Y6, Y6

	VPSUBQ  one<>(SB), Y6, Y7
	VPAND   noPlace<>(SB), Y7, Y7
	VPSHUFB lowestByte<>(SB), Y7, Y7
	VPSRLQ  $56, Y1, Y4
	CLOSE_UP(Y2, Y15)
	VPSRLQ  $56, Y0, Y4
	CLOSE_UP(Y1, Y14)
	VPXOR   Y4, Y4, Y4
	CLOSE_UP(Y0, Y13)

	// Wrong: no digit, none before or after the mark, a needless zero. Y8: the whole digits. Y6: the scale.
	VPMAXUB  Y0, Y1, Y4
	VPMAXUB  Y2, Y4, Y4
	VPSUBUSB nines<>(SB), Y4, Y4
	VPOR     Y4, Y10, Y10
	VPCMPEQQ one<>(SB), Y6, Y4
	VPOR     Y4, Y10, Y10
	VPSUBQ   Y6, Y8, Y8
	VPCMPGTQ one<>(SB), Y8, Y4
	VPAND    Y3, Y4, Y4
	VPOR     Y4, Y10, Y10
	VPCMPGTQ Y11, Y8, Y7
	VPADDQ   Y3, Y8, Y8
	VPSUBUSB one<>(SB), Y6, Y6

	EIGHT_DIGITS(Y0)
	EIGHT_DIGITS(Y1)
	EIGHT_DIGITS(Y2)
	VPCMPGTQ mostFirst<>(SB), Y0, Y4
	VPOR     Y4, Y10, Y10
	VPMULUDQ tenTo8<>(SB), Y1, Y1
	VPMULUDQ tenTo16High<>(SB), Y0, Y4
	VPMULUDQ tenTo16Low<>(SB), Y0, Y0
	VPSLLQ   $32, Y4, Y4
	VPADDQ   Y1, Y2, Y2
	VPADDQ   Y4, Y0, Y0
	VPADDQ   Y2, Y0, Y0

	VPCMPEQQ Y11, Y10, Y10
	VPAND    Y7, Y10, Y10
	VPSLLQ   $8, Y6, Y6
	VPSRLQ   $63, Y9, Y9
	VPSLLQ   $16, Y9, Y9
	VPOR     okBit<>(SB), Y9, Y9
	VPOR     EXPONENT, Y9, Y9
	VPOR     Y6, Y8, Y8
	VPOR     Y9, Y8, Y8
	VPAND    Y10, Y8, Y8

	VPUNPCKLQDQ Y8, Y0, Y4
	VPUNPCKHQDQ Y8, Y0, Y5
	VMOVDQU     Y4, (DI)
	VMOVDQU     Y5, (2*numeral__size)(DI)
	ADDQ        $(4*numeral__size), DI
	SUBQ        $4, CX
	JNZ         four
	VZEROUPPER
	RET

exponent:
	// Y6: the place of an e, or 0.
	VPSHUFB  lowestByte<>(SB), Y8, Y7
	VPCMPGTB Y7, Y15, Y7
	VPOR     lowerCase<>(SB), Y2, Y6
	VPCMPEQB letterE<>(SB), Y6, Y6
	VPANDN   Y6, Y7, Y6
	VPAND    exponentPlaces<>(SB), Y6, Y6
	VPSADBW  Y11, Y6, Y6
	VPSUBQ   Y6, Y8, Y8

	// Y4: the exponent's text. Y13: it is negative. Y14: it has a sign. Y15: there is one. Y5: its digits.
	VPCMPGTQ Y11, Y6, Y15
	VPADDQ   Y15, Y6, Y5
	VPSLLQ   $3, Y6, Y6
	VMOVDQU  wordBits<>(SB), Y7
	VPSUBQ   Y6, Y7, Y7
	VPSRLVQ  Y7, Y2, Y4
	VPSRLQ   $8, Y4, Y14
	VPAND    lowByte<>(SB), Y14, Y14
	VPCMPEQQ minus<>(SB), Y14, Y13
	VPCMPEQQ plus<>(SB), Y14, Y14
	VPOR     Y13, Y14, Y14
	VPADDQ   Y14, Y5, Y5

	// Wrong: several of the letter, whose places add up to one of a digit; not one to three digits.
	VPOR     lowerCase<>(SB), Y4, Y4
	VPXOR    letterE<>(SB), Y4, Y4
	VPAND    lowByte<>(SB), Y4, Y4
	VPAND    Y15, Y4, Y4
	VPOR     Y4, Y10, Y10
	VPCMPEQQ Y11, Y5, Y4
	VPAND    Y15, Y4, Y4
	VPOR     Y4, Y10, Y10
	VPCMPGTQ three<>(SB), Y5, Y4
	VPOR     Y4, Y10, Y10
	VPADDQ   Y15, Y14, Y14

	// Y5: the power, which goes with the form into the numeral's layout.
	VPSHUFB    lowestByte<>(SB), Y5, Y5
	VMOVDQU    lastPlaces<>(SB), Y15
	VPCMPGTB   Y5, Y15, Y5
	VPXOR      zeros<>(SB), Y2, Y4
	VPANDN     Y4, Y5, Y5
	VPSUBUSB   nines<>(SB), Y5, Y4
	VPOR       Y4, Y10, Y10
	VPMADDUBSW tens<>(SB), Y5, Y5
	VPMADDWD   hundreds<>(SB), Y5, Y5
	VPXOR      Y13, Y5, Y5
	VPSUBD     Y13, Y5, Y5
	VPSUBQ     Y14, Y11, Y14
	VPSLLQ     $48, Y14, Y14
	VPBLENDW   $0x44, Y5, Y14, Y5
	VMOVDQU    Y5, EXPONENT

	SHIFT_IN(Y1, Y2)
	SHIFT_IN(Y0, Y1)
	VMOVDQU EARLIEST, Y5
	SHIFT_IN(Y5, Y0)
	VMOVDQU firstPlaces<>(SB), Y13
	VMOVDQU middlePlaces<>(SB), Y14
	JMP     mark
