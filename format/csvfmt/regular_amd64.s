//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// MATCH sets a bit where the 64 bytes in Y4 and Y5 equal the wanted byte.
#define MATCH(wanted, mask) \
	VPCMPEQB  wanted, Y4, Y6 \
	VPCMPEQB  wanted, Y5, Y7 \
	VPMOVMSKB Y6, mask       \
	VPMOVMSKB Y7, AX         \
	SHLQ      $32, AX        \
	ORQ       AX, mask

// RECORD writes the record that ends at the first line feed in DX, and clears that bit.
#define RECORD \
	TZCNTQ  DX, AX                \
	LEAL    1(R8)(AX*1), AX       \
	MOVL    AX, record_end(R10)   \
	BLSMSKQ DX, AX                \
	ANDQ    BX, AX                \
	POPCNTQ AX, AX                \
	ADDL    R9, AX                \
	MOVL    AX, record_cells(R10) \
	LEAQ    record__size(R10), AX \
	BLSRQ   DX, DX                \
	CMOVQCC AX, R10

// func regularAVX2(r *regular) (separators int)
//
// R8 counts bytes and R9 separators. R10 is the next record. The top bit of R11 is set
// inside quotes. R12 and R13 say that the word before ended in a closing quote or in a CR, and
// R14 holds its separators.
TEXT ·regularAVX2(SB), NOSPLIT, $8-16
	MOVQ         r+0(FP), R15
	MOVQ         regular_text(R15), SI
	MOVQ         regular_separators(R15), DI
	MOVQ         regular_records(R15), R10
	VPBROADCASTB regular_wanted+const_delimiterMask(R15), Y0
	VPBROADCASTB regular_wanted+const_quoteMask(R15), Y1
	VPBROADCASTB regular_wanted+const_lfMask(R15), Y2
	VPBROADCASTB regular_wanted+const_crMask(R15), Y3
	VPXOR        Y8, Y8, Y8
	VPCMPEQB     X9, X9, X9
	XORL         R8, R8
	XORL         R9, R9
	XORL         R11, R11
	XORL         R12, R12
	XORL         R13, R13
	MOVQ         $-1, R14

word:
	// BX: the separators. DX: the line feeds.
	VMOVDQU (SI)(R8*1), Y4
	VMOVDQU 32(SI)(R8*1), Y5
	VPOR    Y4, Y8, Y8
	VPOR    Y5, Y8, Y8
	MATCH(Y0, BX)
	MATCH(Y2, DX)
	ORQ     DX, BX

	VPCMPEQB  Y1, Y4, Y6
	VPCMPEQB  Y1, Y5, Y7
	VPCMPEQB  Y3, Y4, Y10
	VPCMPEQB  Y3, Y5, Y11
	VPOR      Y6, Y7, Y6
	VPOR      Y10, Y11, Y10
	VPOR      Y10, Y6, Y6
	VPMOVMSKB Y6, AX
	ORQ       regular_quotes(R15), AX
	ORQ       regular_returns(R15), AX
	JNZ       marked

records:
	MOVQ BX, (DI)
	MOVQ BX, R14

record:
	RECORD
	JNZ     record
	POPCNTQ BX, BX
	ADDQ    BX, R9
	ADDQ    $8, DI
	ADDQ    $64, R8
	DECQ    regular_words(R15)
	JNZ     word

	SUBQ      regular_records(R15), R10
	SHRQ      $3, R10
	MOVQ      R10, regular_recordCount(R15)
	VPMOVMSKB Y8, AX
	TESTL     AX, AX
	SETEQ     regular_ascii(R15)
	MOVQ      R9, separators+8(FP)
	VZEROUPPER
	RET

	// From the first quote or CR on, every word comes here, so the way is easy to predict.
marked:
	// R11: the bytes inside quotes, with the opening ones. CX: the quotes.
	MATCH(Y1, CX)
	ORQ        CX, regular_quotes(R15)
	VMOVQ      CX, X6
	VPCLMULQDQ $0, X9, X6, X6
	VMOVQ      X6, AX
	SARQ       $63, R11
	XORQ       AX, R11
	ANDNQ      BX, R11, BX
	ANDNQ      DX, R11, DX

	// R14: where a field starts.
	SHRQ $63, R14
	LEAQ (R14)(BX*2), R14
	MOVQ R14, starts-8(SP)

	// A line feed must follow each CR.
	MATCH(Y3, R14)
	ANDNQ R14, R11, R14
	ORQ   R14, regular_returns(R15)
	LEAQ  (R13)(R14*2), AX
	MOVQ  R14, R13
	SHRQ  $63, R13
	ANDNQ AX, DX, AX
	JNZ   irregular

	// A separator, a CR or another quote must follow each closing quote.
	ORQ   BX, R14
	ORQ   CX, R14
	ANDNQ CX, R11, AX
	ANDQ  R11, CX
	LEAQ  (R12)(AX*2), R12
	ANDNQ R12, R14, R14
	JNZ   irregular

	// CX: the opening quotes that do not start a field. Each must follow a closing one.
	MOVQ  starts-8(SP), R14
	ANDNQ CX, R14, CX
	ANDNQ CX, R12, R14
	JNZ   irregular
	SHRQ  $63, AX
	MOVQ  AX, R12
	TESTQ CX, CX
	JZ    records

doubled:
	MOVQ   regular_doubledCount(R15), R14
	INCQ   regular_doubledCount(R15)
	SHLQ   $2, R14
	ADDQ   regular_doubled(R15), R14
	TZCNTQ CX, AX
	ADDL   R8, AX
	MOVL   AX, (R14)
	BLSRQ  CX, CX
	JNZ    doubled
	JMP    records

irregular:
	MOVQ $-1, separators+8(FP)
	VZEROUPPER
	RET

// func followingAVX2(dst, places *uint32, count int)
TEXT ·followingAVX2(SB), NOSPLIT, $0-24
	MOVQ     dst+0(FP), DI
	MOVQ     places+8(FP), SI
	MOVQ     count+16(FP), CX
	XORL     AX, AX
	VPCMPEQD Y1, Y1, Y1

eight:
	VMOVDQU (SI)(AX*4), Y0
	VPSUBD  Y1, Y0, Y0
	VMOVDQU Y0, (DI)(AX*4)
	ADDQ    $8, AX
	CMPQ    AX, CX
	JLT     eight
	VZEROUPPER
	RET
