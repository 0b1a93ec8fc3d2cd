package xlsxfmt

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/weft-data/weft/batch"
)

// maxUnpackedBytes limits the sum of a workbook's parts. The zip reader fails
// on a part that is longer than it claims.
const maxUnpackedBytes = 2 << 30

// workbook is the table of contents of an xlsx file.
type workbook struct {
	parts map[string]*zip.File // by lower-case path
	links []link
	Props struct {
		Date1904 string `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []sheetEntry `xml:"sheets>sheet"`
}

type sheetEntry struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
}

// link is a relationship from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func sheetNames(file batch.RandomAccess) ([]string, error) {
	book, err := openWorkbook(file)
	if err != nil {
		return nil, err
	}
	return book.names(), nil
}

func openWorkbook(file batch.RandomAccess) (*workbook, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, notAWorkbook(file, err)
	}
	book := &workbook{parts: map[string]*zip.File{}}
	var unpacked uint64
	for _, part := range archive.File {
		if unpacked += min(part.UncompressedSize64, maxUnpackedBytes+1); unpacked > maxUnpackedBytes {
			return nil, fmt.Errorf("the workbook unpacks to more than the limit of %d GiB; save the sheet as CSV", maxUnpackedBytes>>30)
		}
		book.parts[partKey(part.Name)] = part
	}
	if book.links, err = book.linksFrom(""); err != nil {
		return nil, err
	}
	main := book.linked("officeDocument")
	if book.links, err = book.linksFrom(main); err != nil {
		return nil, err
	}
	return book, book.decode(main, book)
}

func notAWorkbook(file batch.RandomAccess, err error) error {
	start := make([]byte, 4)
	switch n, readErr := file.ReadAt(start, 0); {
	case readErr != nil && !errors.Is(readErr, io.EOF):
		return readErr
	case file.Size() == 0:
		return errors.New("the file is empty")
	case bytes.Equal(start[:n], []byte("\xD0\xCF\x11\xE0")):
		return errors.New("the workbook has a password or is in the old xls format; save it as xlsx without a password")
	case bytes.HasPrefix(start[:n], []byte("PK")):
		return damaged(err)
	}
	return errors.New("the file is no xlsx workbook; if it is text, name its format with --from")
}

func damaged(err error) error { return fmt.Errorf("the workbook is damaged: %w", err) }

func partKey(name string) string {
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

func (b *workbook) open(name string) (io.ReadCloser, error) {
	part := b.parts[partKey(name)]
	if part == nil {
		return nil, fmt.Errorf("the file is no xlsx workbook, or a damaged one: it lacks the part %q", name)
	}
	content, err := part.Open()
	if err != nil {
		return nil, damaged(err)
	}
	return content, nil
}

func (b *workbook) decode(name string, into any) error {
	content, err := b.open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	if err = xml.NewDecoder(content).Decode(into); err == nil {
		_, err = io.Copy(io.Discard, content) // the checksum is tested at the end
	}
	if err != nil {
		return damaged(fmt.Errorf("%s: %w", name, err))
	}
	return nil
}

// linksFrom returns a part's relationships, with paths from the root.
func (b *workbook) linksFrom(name string) ([]link, error) {
	var list struct {
		Links []link `xml:"Relationship"`
	}
	folder, base := path.Split(name)
	err := b.decode(folder+"_rels/"+base+".rels", &list)
	for i, l := range list.Links {
		if !path.IsAbs(l.Target) {
			list.Links[i].Target = path.Join(folder, l.Target)
		}
	}
	return list.Links, err
}

// linked returns the path of the part with a role, or "".
func (b *workbook) linked(role string) string {
	if at := slices.IndexFunc(b.links, func(l link) bool { return path.Base(l.Type) == role }); at >= 0 {
		return b.links[at].Target
	}
	return ""
}

// cellsOf returns the path of a sheet's cells, or "" for a chart.
func (b *workbook) cellsOf(sheet sheetEntry) string {
	at := slices.IndexFunc(b.links, func(l link) bool { return l.ID == sheet.ID && path.Base(l.Type) == "worksheet" })
	if at < 0 {
		return ""
	}
	return b.links[at].Target
}

func (b *workbook) names() (names []string) {
	for _, sheet := range b.Sheets {
		names = append(names, sheet.Name)
	}
	return names
}

// choose finds a sheet by its name, or else its position. With neither, it is the
// first that a spreadsheet would show cells of.
func (b *workbook) choose(wanted string) (sheetEntry, error) {
	position, _ := strconv.Atoi(wanted)
	for _, matches := range []func(int, sheetEntry) bool{
		func(_ int, s sheetEntry) bool { return s.Name == wanted },
		func(_ int, s sheetEntry) bool {
			return strings.EqualFold(strings.TrimSpace(s.Name), strings.TrimSpace(wanted))
		},
		func(i int, _ sheetEntry) bool { return i+1 == position },
		func(_ int, s sheetEntry) bool {
			return wanted == "" && b.cellsOf(s) != "" && !strings.HasSuffix(strings.ToLower(s.State), "hidden")
		},
	} {
		for i, sheet := range b.Sheets {
			if matches(i, sheet) && b.cellsOf(sheet) != "" {
				return sheet, nil
			}
		}
	}
	return sheetEntry{}, fmt.Errorf("no sheet of cells is called %q; --sheet takes a position or one of %q", wanted, b.names())
}
