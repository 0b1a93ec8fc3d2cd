#define SPLAT(slot) \
	VMOVQ        AX, X0 \
	VPBROADCASTQ X0, Y0 \
	VMOVDQU      Y0, slot

#define CONSTANT(word, slot) \
	MOVQ $word, AX \
	SPLAT(slot)

// CELL leaves the next cell's start in AX and its length in a register.
#define CELL(length) \
	MOVL (R8), AX     \
	MOVL (R9), length \
	SUBL AX, length   \
	ADDQ R10, R8      \
	ADDQ R10, R9

// FOUR_CELLS loads 16 bytes of the next four cells, the first and third into Y3 and
// the others into Y4, and their lengths into Y2.
#define FOUR_CELLS \
	CELL(BX)                           \
	VMOVDQU     (SI)(AX*1), X3         \
	CELL(DX)                           \
	VMOVDQU     (SI)(AX*1), X4         \
	SHLQ        $32, DX                \
	ORQ         DX, BX                 \
	VMOVQ       BX, X2                 \
	CELL(BX)                           \
	VINSERTI128 $1, (SI)(AX*1), Y3, Y3 \
	CELL(DX)                           \
	VINSERTI128 $1, (SI)(AX*1), Y4, Y4 \
	SHLQ        $32, DX                \
	ORQ         DX, BX                 \
	VPINSRQ     $1, BX, X2, X2         \
	VPMOVZXDQ   X2, Y2

// WALKER loads what CELL needs.
#define WALKER \
	MOVQ w+0(FP), AX           \
	MOVQ walker_text(AX), SI   \
	MOVQ walker_starts(AX), R8 \
	MOVQ walker_ends(AX), R9   \
	MOVQ walker_step(AX), R10

// FILL repeats a word in all four lanes.
#define FILL(word, y) \
	MOVQ         word, AX \
	VMOVQ        AX, X0   \
	VPBROADCASTQ X0, y

#define LANES(name, a, b, c, d) \
	DATA name<>+0(SB)/8, $a;  \
	DATA name<>+8(SB)/8, $b;  \
	DATA name<>+16(SB)/8, $c; \
	DATA name<>+24(SB)/8, $d; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

#define EACH(name, a) LANES(name, a, a, a, a)
