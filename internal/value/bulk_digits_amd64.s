//go:build !purego

#include "textflag.h"
#include "go_asm.h"
#include "bulk_amd64.h"

// The 32 bytes at lastBytes+n have their last n set.
DATA lastBytes<>+32(SB)/8, $0xFFFFFFFFFFFFFFFF
DATA lastBytes<>+40(SB)/8, $0xFFFFFFFFFFFFFFFF
DATA lastBytes<>+48(SB)/8, $0xFFFFFFFFFFFFFFFF
DATA lastBytes<>+56(SB)/8, $0xFFFFFFFFFFFFFFFF
GLOBL lastBytes<>(SB), RODATA|NOPTR, $64

// func splitAVX2(w *walker, numerals *numeral, rows *int32, count int, mark byte)
//
// It reads the 33 bytes before a numeral's end, and so leaves those at the text's start.
TEXT ·splitAVX2(SB), NOSPLIT, $0-33
	WALKER
	MOVQ numerals+8(FP), DI
	MOVQ rows+16(FP), R11
	LEAQ lastBytes<>(SB), R15
	FILL($0x3030303030303030, Y8)
	FILL($0x0909090909090909, Y9)
	FILL($0x010A010A010A010A, Y10)
	FILL($0x0001006400010064, Y11)
	FILL($0x0001271000012710, Y12)

cell:
	// BX: where its digits start. R12: the bytes from there.
	MOVL  (R11), AX
	IMULQ R10, AX
	MOVL  (R8)(AX*1), BX
	MOVL  (R9)(AX*1), R12
	XORL  AX, AX
	CMPB  (SI)(BX*1), $'-'
	SETEQ AL
	MOVB  AL, numeral_negative(DI)
	ADDQ  AX, BX
	SUBQ  BX, R12
	JLE   refuse

	// CX: the digits before the mark. R13: there is one. DX: the numeral's length.
	VMOVDQU   (SI)(BX*1), Y0
	VPSUBB    Y8, Y0, Y0
	VPMINUB   Y9, Y0, Y1
	VPCMPEQB  Y0, Y1, Y1
	VPMOVMSKB Y1, AX
	NOTL      AX
	MOVL      $31, DX
	CMPQ      R12, DX
	CMOVQLT   R12, DX
	BTSL      DX, AX
	TZCNTL    AX, CX
	JEQ       refuse
	LEAQ      (SI)(BX*1), R14
	MOVBLZX   (R14)(CX*1), DX
	XORL      R13, R13
	CMPB      DL, mark+32(FP)
	SETEQ     R13
	XORL      DX, DX
	CMPQ      CX, R12
	CMOVLEQ   DX, R13         // the cell ends before it
	BLSRL     AX, AX
	TZCNTL    AX, DX
	TESTL     R13, R13
	CMOVLEQ   CX, DX
	SUBL      DX, R12
	MOVL      R12, numeral_after(DI)
	ADDQ      DX, BX
	CMPQ      BX, $33
	JLT       refuse

	// DX: the digits. R12: those after the mark, of which a mark needs some.
	SUBL  R13, DX
	MOVL  DX, R12
	SUBL  CX, R12
	CMPL  R12, R13
	JLT   refuse
	MOVB  R12, numeral_scale(DI)
	XORL  AX, AX
	CMPB  (R14), $'0'
	SETEQ AL
	SUBL  AX, CX
	MOVB  CL, numeral_whole(DI)
	IMULL CX, AX
	TESTL AX, AX
	JNZ   refuse // a needless zero

	// Y0: the digits without the mark, behind zeros, and then in groups of eight.
	VMOVDQU      -32(SI)(BX*1), Y0
	SUBQ         R13, BX
	VMOVDQU      -32(SI)(BX*1), Y1
	VMOVDQU      (R15)(R12*1), Y2
	VPBLENDVB    Y2, Y0, Y1, Y0
	VPSUBB       Y8, Y0, Y0
	VPAND        (R15)(DX*1), Y0, Y0
	VPMADDUBSW   Y10, Y0, Y0
	VPMADDWD     Y11, Y0, Y0
	VPACKUSDW    Y0, Y0, Y0
	VPMADDWD     Y12, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VMOVQ        X0, AX
	VMOVQ        X1, BX
	RORQ         $32, AX
	CMPQ         AX, $1000
	SETCS        numeral_ok(DI)
	MOVL         BX, CX
	SHRQ         $32, BX
	IMULQ        $100000000, AX
	ADDQ         CX, AX
	IMULQ        $100000000, AX
	ADDQ         BX, AX
	MOVQ         AX, numeral_digits(DI)

next:
	ADDQ $4, R11
	ADDQ $numeral__size, DI
	DECQ count+24(FP)
	JNZ  cell
	VZEROUPPER
	RET

refuse:
	MOVB $0, numeral_ok(DI)
	JMP  next
