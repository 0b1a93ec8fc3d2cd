//go:build !purego

#include "textflag.h"
#include "go_asm.h"
#include "bulk_amd64.h"

// Four tables of 16 bytes: the layout 0000-00-00, how far each byte may differ from
// it, the places of its digits, and the days of each month.
DATA dateTables<>+0(SB)/8, $0x2D30302D30303030
DATA dateTables<>+8(SB)/8, $0x0000000000003030
DATA dateTables<>+16(SB)/8, $0x0009090009090909
DATA dateTables<>+24(SB)/8, $0xFFFFFFFFFFFF0909
DATA dateTables<>+32(SB)/8, $0x0908060503020100
DATA dateTables<>+48(SB)/8, $0x1F1E1F1E1F1C1F00
DATA dateTables<>+56(SB)/8, $0x0000001F1E1F1E1F
GLOBL dateTables<>(SB), RODATA|NOPTR, $64

#define SHORTEST   0(SP)
#define LONGEST    32(SP)
#define PAIRS      64(SP)
#define YEAR       96(SP)
#define FIRSTYEAR  128(SP)
#define LASTYEAR   160(SP)
#define MARCH      192(SP)
#define TWELVE     224(SP)
#define MONTHSLOPE 256(SP)
#define MONTHBASE  288(SP)
#define FOURYEARS  320(SP)
#define HUNDREDTH  352(SP)
#define EPOCH      384(SP)
#define NODAY      416(SP)

// func daysAVX2(w *walker, out *int64, rows int, shortest, longest uint64) (missed bool)
TEXT ·daysAVX2(SB), 0, $448-41
	WALKER
	MOVQ out+8(FP), DI
	MOVQ rows+16(FP), CX
	MOVQ shortest+24(FP), AX
	SPLAT(SHORTEST)
	MOVQ longest+32(FP), AX
	SPLAT(LONGEST)
	CONSTANT(0x010A010A010A010A, PAIRS)
	CONSTANT(0x00010064, YEAR)
	CONSTANT(1678, FIRSTYEAR) // nanoseconds reach every day of these years
	CONSTANT(2261, LASTYEAR)
	CONSTANT(3, MARCH)
	CONSTANT(12, TWELVE)
	CONSTANT(979, MONTHSLOPE)
	CONSTANT(15, MONTHBASE)
	CONSTANT(1461, FOURYEARS)
	CONSTANT(5243, HUNDREDTH) // of 2^19
	CONSTANT((const_epochDays+1), EPOCH)
	CONSTANT(const_noDay, NODAY)
	VBROADCASTI128 dateTables<>+0(SB), Y8
	VBROADCASTI128 dateTables<>+16(SB), Y9
	VBROADCASTI128 dateTables<>+32(SB), Y10
	VBROADCASTI128 dateTables<>+48(SB), Y11
	VPXOR          Y14, Y14, Y14
	VPCMPEQQ       Y13, Y13, Y13 // the lanes in which every cell was a date

four:
	// Y1 gathers what is wrong, as any bit in a lane.
	FOUR_CELLS
	VPXOR       Y8, Y3, Y3
	VPXOR       Y8, Y4, Y4
	VPSUBUSB    Y9, Y3, Y5
	VPSUBUSB    Y9, Y4, Y6
	VPUNPCKLQDQ Y6, Y5, Y1
	VPUNPCKHQDQ Y6, Y5, Y5
	VPOR        Y5, Y1, Y1
	VPCMPGTQ    LONGEST, Y2, Y5
	VPOR        Y5, Y1, Y1
	VMOVDQU     SHORTEST, Y5
	VPCMPGTQ    Y2, Y5, Y5
	VPOR        Y5, Y1, Y1

	// Y2: the year. Y3: the month. Y4: the day.
	VPSHUFB     Y10, Y3, Y3
	VPSHUFB     Y10, Y4, Y4
	VPUNPCKLQDQ Y4, Y3, Y0
	VPMADDUBSW  PAIRS, Y0, Y0
	VPMADDWD    YEAR, Y0, Y2
	VPSLLQ      $16, Y0, Y3
	VPSRLQ      $48, Y3, Y3
	VPSRLQ      $48, Y0, Y4
	VPSUBUSW    LASTYEAR, Y2, Y5
	VPOR        Y5, Y1, Y1
	VMOVDQU     FIRSTYEAR, Y5
	VPSUBUSW    Y2, Y5, Y5
	VPOR        Y5, Y1, Y1
	VPSUBUSW    TWELVE, Y3, Y5
	VPOR        Y5, Y1, Y1
	VPSHUFB     Y3, Y11, Y5
	VPSUBUSW    Y5, Y4, Y5
	VPOR        Y5, Y1, Y1
	VPCMPEQQ    Y14, Y4, Y5
	VPOR        Y5, Y1, Y1

	// Years start in March, as in wordDate.
	VPSUBQ   MARCH, Y3, Y3
	VPCMPGTQ Y3, Y14, Y5
	VPADDQ   Y5, Y2, Y2
	VPAND    TWELVE, Y5, Y5
	VPADDQ   Y5, Y3, Y3
	VPMULUDQ MONTHSLOPE, Y3, Y3
	VPADDQ   MONTHBASE, Y3, Y3
	VPSRLQ   $5, Y3, Y3
	VPADDQ   Y3, Y4, Y4
	VPMULUDQ FOURYEARS, Y2, Y3
	VPSRLQ   $2, Y3, Y3
	VPADDQ   Y3, Y4, Y4
	VPMULUDQ HUNDREDTH, Y2, Y2
	VPSRLQ   $19, Y2, Y2
	VPSUBQ   Y2, Y4, Y4
	VPSRLQ   $2, Y2, Y2
	VPADDQ   Y2, Y4, Y4
	VPSUBQ   EPOCH, Y4, Y4

	VPCMPEQQ  Y14, Y1, Y1
	VPAND     Y1, Y13, Y13
	VMOVDQU   NODAY, Y5
	VBLENDVPD Y1, Y4, Y5, Y4
	VMOVDQU   Y4, (DI)
	ADDQ      $32, DI
	SUBQ      $4, CX
	JNZ       four

	VMOVMSKPD Y13, AX
	CMPL      AX, $15
	SETNE     missed+40(FP)
	VZEROUPPER
	RET
