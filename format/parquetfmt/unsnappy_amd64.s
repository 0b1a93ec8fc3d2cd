//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// MARGIN is more than the moves for one element can reach.
#define MARGIN 128

// ADVANCE moves SI to the next element and loads its tag into AX, given this tag
// in R14 and its upper six bits in R13. It points BX at a literal's bytes.
//
// Each tag waits for the one before, so only two steps lie between their loads.
// An element takes R13+2 bytes if its kind is 0, kind+1 if that is 1 or 2, and
// kind+2 if it is 3: the extra byte goes with even parity.
#define ADVANCE \
	LEAQ    2(SI), R15      \
	INCQ    SI              \
	ANDL    $3, R14         \
	CMOVLEQ R13, R14        \
	CMOVQEQ SI, BX          \
	CMOVQPS R15, SI         \
	MOVBLZX (SI)(R14*1), AX \
	ADDQ    R14, SI

// func snappyKernel(dst, src []byte, written, read int, tables *snappyTables) (nowWritten, nowRead int)
TEXT ·snappyKernel(SB), NOSPLIT, $0-88
	MOVQ    dst_base+0(FP), R8
	MOVQ    dst_len+8(FP), R9
	SUBQ    $MARGIN, R9
	MOVQ    src_base+24(FP), SI
	MOVQ    src_len+32(FP), R10
	LEAQ    -MARGIN(SI)(R10*1), R10
	MOVQ    written+48(FP), DI
	ADDQ    read+56(FP), SI
	MOVQ    tables+64(FP), R11
	MOVL    $2, R12
	MOVBLZX (SI), AX
	PCALIGN $32

element:
	CMPQ SI, R10
	JAE  done
	CMPQ DI, R9
	JGE  done

	SHRXL R12, AX, R13
	MOVL  AX, R14

	// DX is the offset, which is zero for a literal, CX the size and BX the source.
	SHLL    $4, AX
	MOVL    1(SI), DX
	ANDL    snappyTag_mask(R11)(AX*1), DX
	ORL     snappyTag_high(R11)(AX*1), DX
	MOVL    snappyTag_size(R11)(AX*1), CX
	MOVQ    DI, BX
	SUBQ    DX, BX
	JB      done
	ADDQ    R8, BX
	CMPL    DX, snappyTag_least(R11)(AX*1)
	JB      overlapping
	ADVANCE
	VMOVDQU (BX), X0
	VMOVDQU X0, (R8)(DI*1)
	ADDQ    CX, DI
	CMPL    CX, $16
	JBE     element
	SUBQ    CX, DI
	VMOVDQU 16(BX), X0
	VMOVDQU 32(BX), Y1
	VMOVDQU X0, 16(R8)(DI*1)
	VMOVDQU Y1, 32(R8)(DI*1)

next:
	ADDQ CX, DI
	JMP  element

overlapping:
	TESTL DX, DX
	JZ    done
	ADVANCE
	LEAQ  (R8)(DI*1), R14
	XORL  R13, R13
	CMPL  DX, $16
	JB    repeat

far:
	VMOVDQU (BX)(R13*1), X0
	VMOVDQU X0, (R14)(R13*1)
	ADDL    $16, R13
	CMPL    R13, CX
	JB      far
	JMP     next

repeat:
	VMOVDQU (BX), X0
	MOVBLZX snappyTables_steps(R11)(DX*1), BX
	SHLL    $4, DX
	VPSHUFB snappyTables_repeats(R11)(DX*1), X0, X0

	// Four moves are enough for the usual offsets, so the loop's end is predictable.
again:
	LEAQ    (R14)(R13*1), DX
	VMOVDQU X0, (DX)
	VMOVDQU X0, (DX)(BX*1)
	VMOVDQU X0, (DX)(BX*2)
	ADDQ    BX, DX
	VMOVDQU X0, (DX)(BX*2)
	LEAL    (R13)(BX*4), R13
	CMPL    R13, CX
	JB      again
	JMP     next

done:
	MOVQ DI, nowWritten+72(FP)
	SUBQ src_base+24(FP), SI
	MOVQ SI, nowRead+80(FP)
	VZEROUPPER
	RET
