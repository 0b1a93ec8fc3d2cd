//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define PLACES (lane_text+const_laneLead)

// PROBE notes the place AT in lane N. It leaves the last place with the same hash
// in FROM, and how many bytes they share in SIZE.
#define PROBE(N, AT, FROM, SIZE) \
	MOVQ      multiplier+24(FP), SIZE                       \
	IMULQ     (N*lane__size+PLACES)(BX)(AT*1), SIZE         \
	VMOVDQU   (N*lane__size+PLACES)(BX)(AT*1), Y0           \
	SHRQ      $(64-const_laneTableBits), SIZE               \
	MOVWLZX   (N*lane__size+lane_seen)(BX)(SIZE*2), FROM    \
	MOVW      AT, (N*lane__size+lane_seen)(BX)(SIZE*2)      \
	VPCMPEQB  (N*lane__size+PLACES)(BX)(FROM*1), Y0, Y0     \
	VPMOVMSKB Y0, SIZE                                      \
	NOTL      SIZE                                          \
	TZCNTL    SIZE, SIZE

// STEP probes two places and stores the longer match. If that is too short to
// copy, the lane moves past both places and the next match overwrites it.
#define STEP(N, AT, FILLED) \
	PROBE(N, AT, CX, AX)                                             \
	LEAL    1(AT), DI                                                \
	PROBE(N, DI, SI, DX)                                             \
	CMPL    AX, DX                                                   \
	CMOVLCS DX, AX                                                   \
	CMOVLCS SI, CX                                                   \
	CMOVLCC AT, DI                                                   \
	MOVW    DI, (N*lane__size+lane_matches+match_at)(BX)(FILLED*1)   \
	MOVW    CX, (N*lane__size+lane_matches+match_from)(BX)(FILLED*1) \
	MOVW    AX, (N*lane__size+lane_matches+match_size)(BX)(FILLED*1) \
	LEAL    match__size(FILLED), CX                                  \
	ADDL    $2, AT                                                   \
	ADDL    AX, DI                                                   \
	CMPL    AX, $const_leastCopy                                     \
	CMOVLCC DI, AT                                                   \
	CMOVLCC CX, FILLED                                               \
	CMPQ    AT, limit+8(FP)                                          \
	JAE     done

#define LOAD(N, AT, FILLED) \
	MOVQ (N*lane__size+lane_at)(BX), AT \
	MOVQ (N*lane__size+lane_filled)(BX), FILLED

#define SAVE(N, AT, FILLED) \
	MOVQ AT, (N*lane__size+lane_at)(BX) \
	MOVQ FILLED, (N*lane__size+lane_filled)(BX)

#define EACH_LANE(DO) DO(0, R8, R9); DO(1, R10, R11); DO(2, R12, R13); DO(3, R14, R15)

// func findMatches(l *lanes, limit, steps int, multiplier uint64) (ended bool)
TEXT ·findMatches(SB), NOSPLIT, $0-33
	MOVQ    l+0(FP), BX
	MOVB    $1, ended+32(FP)
	EACH_LANE(LOAD)
	PCALIGN $32

step:
	EACH_LANE(STEP)
	DECQ steps+16(FP)
	JNZ  step
	MOVB $0, ended+32(FP)

done:
	EACH_LANE(SAVE)
	VZEROUPPER
	RET

// func encodeMatches(dst *byte, l *lane, copies *copyElementTable) (written, read int)
TEXT ·encodeMatches(SB), NOSPLIT, $0-40
	MOVQ    dst+0(FP), DI
	MOVQ    l+8(FP), SI
	MOVQ    copies+16(FP), R11
	LEAQ    lane_matches(SI), BX
	MOVQ    lane_filled(SI), R12
	ADDQ    BX, R12
	MOVQ    $-const_laneLead, R10
	CMPQ    BX, R12
	JAE     done
	PCALIGN $32

match:
	// The literal is the R8 bytes from R10, where the last match ended.
	MOVWLZX match_at(BX), AX
	MOVL    AX, R8
	SUBL    R10, R8
	VMOVDQU PLACES(SI)(R10*1), Y0
	VMOVDQU Y0, 1(DI)
	CMPL    R8, $const_laneReach
	JA      long

	// The match takes over the last R9 of them, which are also before its source.
	MOVWLZX match_from(BX), CX
	MOVWLZX match_size(BX), DX
	LEAL    (AX)(DX*1), R10
	MOVQ    (PLACES-8)(SI)(AX*1), R9
	XORQ    (PLACES-8)(SI)(CX*1), R9
	LZCNTQ  R9, R9
	SHRL    $3, R9
	CMPL    R9, R8
	CMOVLHI R8, R9
	ADDL    R9, DX
	SUBL    R9, R8

	// The tag of an empty literal is overwritten.
	LEAL -4(R8*4), R9
	MOVB R9, (DI)
	CMPL R8, $1
	SBBL $-1, R8
	ADDQ R8, DI

	SUBL    CX, AX
	CMPL    AX, $const_nearOffset
	ADCL    DX, DX
	MOVL    AX, R9
	SHRL    $3, R9
	ANDL    copyElement_offsetInTag(R11)(DX*8), R9
	SHLL    $8, AX
	MOVBLZX copyElement_tag(R11)(DX*8), CX
	ORL     CX, R9
	ORL     R9, AX
	MOVL    AX, (DI)
	MOVBLZX copyElement_size(R11)(DX*8), CX
	ADDQ    CX, DI

	ADDQ $match__size, BX
	CMPQ BX, R12
	JB   match

done:
	SUBQ dst+0(FP), DI
	MOVQ DI, written+24(FP)
	ADDQ $const_laneLead, R10
	MOVQ R10, read+32(FP)
	VZEROUPPER
	RET

long:
	MOVB $((const_laneReach-1)<<2), (DI)
	ADDQ $(1+const_laneReach), DI
	ADDQ $const_laneReach, R10
	JMP  match
