//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// MARGIN is more than the moves for one element can reach.
#define MARGIN 96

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
	MOVL    $1, R12
	MOVBLZX (SI), AX
	PCALIGN $32

element:
	CMPQ SI, R10
	JAE  done
	CMPQ DI, R9
	JGE  done

	// R13 is how many bytes follow the tag.
	MOVL    AX, R13
	SHRL    $2, R13
	INCL    R13
	MOVL    AX, R14
	ANDL    $3, R14
	SHLXL   R14, R12, BX
	SHRXL   R12, BX, BX
	CMOVLNE BX, R13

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
	INCQ    SI
	TESTL   R14, R14
	CMOVQEQ SI, BX
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (R8)(DI*1)
	CMPL    CX, $32
	JA      long

next:
	MOVBLZX (SI)(R13*1), AX
	ADDQ    R13, SI
	ADDQ    CX, DI
	JMP     element

long:
	VMOVDQU 32(BX), Y0
	VMOVDQU Y0, 32(R8)(DI*1)
	JMP     next

overlapping:
	TESTL DX, DX
	JZ    done
	INCQ  SI
	LEAQ  (R8)(DI*1), R14
	XORL  AX, AX
	CMPL  DX, $16
	JB    repeat

far:
	VMOVDQU (BX)(AX*1), X0
	VMOVDQU X0, (R14)(AX*1)
	ADDL    $16, AX
	CMPL    AX, CX
	JB      far
	JMP     next

repeat:
	VMOVDQU (BX), X0
	MOVBLZX snappyTables_steps(R11)(DX*1), BX
	SHLL    $4, DX
	VPSHUFB snappyTables_repeats(R11)(DX*1), X0, X0

again:
	VMOVDQU X0, (R14)(AX*1)
	ADDL    BX, AX
	CMPL    AX, CX
	JB      again
	JMP     next

done:
	MOVQ DI, nowWritten+72(FP)
	SUBQ src_base+24(FP), SI
	MOVQ SI, nowRead+80(FP)
	VZEROUPPER
	RET
