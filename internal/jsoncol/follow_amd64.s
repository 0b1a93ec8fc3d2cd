//go:build !purego

#include "textflag.h"
#include "go_asm.h"

#define LEN 8
#define CAP 16

DATA bytes<>+0(SB)/8, $0x09305C1F22
GLOBL bytes<>(SB), RODATA|NOPTR, $8

// func followAVX2(text *byte, i, row int, likely *guesses) (next int, nextLikely *guesses)
//
// SI is the text, DI the member's start, R8 the row and R9 the guesses.
TEXT ·followAVX2(SB), NOSPLIT, $0-48
	MOVQ         text+0(FP), SI
	MOVQ         i+8(FP), DI
	MOVQ         row+16(FP), R8
	MOVQ         likely+24(FP), R9
	VPBROADCASTB bytes<>+0(SB), Y4 // a quote
	VPBROADCASTB bytes<>+1(SB), Y5 // the last control character
	VPBROADCASTB bytes<>+2(SB), Y6 // a backslash
	VPBROADCASTB bytes<>+3(SB), Y7 // the digit 0
	VPBROADCASTB bytes<>+4(SB), Y8 // 9

member:
	VMOVDQU (SI)(DI*1), Y0
	MOVQ    (R9), R10
	MOVQ    LEN(R9), CX

guess:
	DECQ      CX
	JS        done
	VPCMPEQB  guess_head(R10), Y0, Y1
	VPMOVMSKB Y1, AX
	MOVL      guess_lanes(R10), BX
	ADDQ      $guess__size, R10
	ANDNL     BX, AX, AX
	JNZ       guess
	TESTL     BX, BX
	JZ        guess

	// R11: the field. BX: the value's start.
	MOVQ    guess_field-guess__size(R10), R11
	MOVQ    guess_lead+LEN-guess__size(R10), BX
	ADDQ    DI, BX
	MOVBLZX (SI)(BX*1), AX
	CMPB    AL, $'"'
	JNE     bare

	// Each kind leaves its span in BX and DX, its end in R12 and itself in R13.
	INCQ BX
	MOVQ BX, DX

characters:
	VMOVDQU   (SI)(DX*1), Y0
	VPCMPEQB  Y4, Y0, Y1
	VPCMPEQB  Y6, Y0, Y2
	VPMINUB   Y5, Y0, Y3
	VPCMPEQB  Y3, Y0, Y3
	VPOR      Y2, Y1, Y1
	VPOR      Y3, Y1, Y1
	VPMOVMSKB Y1, AX
	TZCNTL    AX, AX
	LEAQ      (DX)(AX*1), DX
	JCS       characters
	CMPB      (SI)(DX*1), $'"'
	JNE       done
	LEAQ      1(DX), R12
	MOVL      $const_str, R13

add:
	MOVQ node_spans+LEN(R11), CX
	CMPQ CX, node_spans+CAP(R11)
	JEQ  done
	CMPQ R8, node_nextRow(R11)
	JLT  done                        // the key is repeated
	TESTQ CX, CX
	JZ   done                        // the field is not yet listed
	CMPQ CX, R8
	JNE  sparse

store:
	MOVQ node_spans(R11), AX
	MOVL BX, span_start(AX)(CX*8)
	MOVL DX, span_end(AX)(CX*8)
	INCQ CX
	MOVQ CX, node_spans+LEN(R11)
	LEAQ 1(R8), AX
	MOVQ AX, node_nextRow(R11)
	ORB  R13, node_kinds(R11)
	LEAQ node_next(R11), R9
	MOVQ R12, DI
	CMPB (SI)(DI*1), $'}'
	JNE  member

done:
	MOVQ DI, next+32(FP)
	MOVQ R9, nextLikely+40(FP)
	VZEROUPPER
	RET

sparse:
	CMPQ CX, node_rows+LEN(R11)
	JNE  done
	CMPQ CX, node_rows+CAP(R11)
	JEQ  done
	MOVQ node_rows(R11), AX
	MOVL R8, (AX)(CX*4)
	INCQ node_rows+LEN(R11)
	JMP  store

bare:
	CMPB AL, $'9'
	JHI  literal

	// R10: the first digit. AX: a bit for each byte from there that is no digit.
	LEAQ      1(BX), R10
	CMPB      AL, $'-'
	CMOVQNE   BX, R10
	VMOVDQU   (SI)(R10*1), Y0
	VPSUBB    Y7, Y0, Y0
	VPMINUB   Y8, Y0, Y1
	VPCMPEQB  Y0, Y1, Y1
	VPMOVMSKB Y1, AX
	NOTL      AX
	TZCNTL    AX, DX
	JLS       done                // there are 32 digits, or none
	XORL      CX, CX
	CMPB      (SI)(R10*1), $'0'
	SETEQ     CL
	LEAL      -1(DX), R13
	IMULL     R13, CX
	TESTL     CX, CX
	JNZ       done                // a needless zero
	ADDQ      R10, DX
	CMPB      (SI)(DX*1), $'.'
	JNE       exponent
	LEAQ      1(DX), CX
	BLSRL     AX, AX
	TZCNTL    AX, DX
	JCS       done
	ADDQ      R10, DX
	CMPQ      CX, DX
	JEQ       done                // no digit follows the point

exponent:
	MOVBLZX (SI)(DX*1), AX
	ORL     $0x20, AX
	CMPB    AL, $'e'
	JEQ     done
	MOVQ    DX, R12
	MOVL    $const_number, R13
	JMP     add

literal:
	MOVQ BX, DX
	LEAQ 4(BX), R12
	MOVL $const_null, R13
	CMPL (SI)(BX*1), $0x6C6C756E // null
	JEQ  add

	// True and false take one path, since which comes next is hard to predict.
	LEAQ    5(BX), DX
	MOVL    $0x65736C61, CX   // alse
	MOVL    $0x65757274, R10  // true
	CMPB    AL, $'f'
	CMOVQNE R12, DX
	CMOVLNE R10, CX
	CMPL    CX, -4(SI)(DX*1)
	JNE     done
	MOVQ    DX, R12
	MOVL    $const_boolean, R13
	JMP     add
