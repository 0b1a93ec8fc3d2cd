package postgres

import (
	"bytes"
	"encoding/binary"
	"strconv"
)

// numeric is a number on its way from Weft's text to the binary form, whose
// digits count in ten thousands.
type numeric struct {
	sign   uint16
	digits []byte // without leading zeros
	point  int    // how many digits stand before the point; may lie outside them
	scale  int    // how many places to show
}

// The values of the sign field.
const (
	positive         = 0x0000
	negative         = 0x4000
	notANumber       = 0xC000
	positiveInfinity = 0xD000
	negativeInfinity = 0xF000
)

var notFinite = map[string]uint16{"NaN": notANumber, "Infinity": positiveInfinity, "-Infinity": negativeInfinity}

// parse reads any number as Weft spells it.
func (n *numeric) parse(text []byte) {
	*n = numeric{sign: positive, digits: n.digits[:0]}
	if text[len(text)-1] > '9' {
		n.sign = notFinite[string(text)]
		return
	}
	text, exponent, scientific := bytes.Cut(text, []byte("e"))
	if text[0] == '-' {
		n.sign, text = negative, text[1:]
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	n.digits = append(append(n.digits, whole...), fraction...)
	n.point = len(whole)
	if scientific {
		shift, _ := strconv.Atoi(string(exponent)) // Weft wrote it
		n.point += shift
	}
	n.scale = max(len(n.digits)-n.point, 0)
	zeros := len(n.digits) - len(bytes.TrimLeft(n.digits, "0"))
	n.digits, n.point = append(n.digits[:0], n.digits[zeros:]...), n.point-zeros
}

func (n *numeric) appendBinary(dst []byte) []byte {
	const group = 4
	padding := -n.point & (group - 1) // leading zeros that align the groups with the point
	groups := 0
	if len(n.digits) > 0 {
		groups = (padding + len(n.digits) + group - 1) / group
	}
	for _, field := range [...]uint16{uint16(groups), uint16((n.point+padding)/group - 1), n.sign, uint16(n.scale)} {
		dst = binary.BigEndian.AppendUint16(dst, field)
	}
	for start := -padding; groups > 0; start, groups = start+group, groups-1 {
		var digit uint16
		for at := start; at < start+group; at++ {
			if digit *= 10; at >= 0 && at < len(n.digits) {
				digit += uint16(n.digits[at] - '0')
			}
		}
		dst = binary.BigEndian.AppendUint16(dst, digit)
	}
	return dst
}
