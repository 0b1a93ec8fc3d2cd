package sqldb

import (
	"context"
	"strings"
)

// reshape creates the table, or adds and widens its columns.
func (t *target) reshape(ctx context.Context, p plan) error {
	if !t.exists() {
		return t.create(ctx, p)
	}
	if err := t.widen(ctx, p.widened); err != nil {
		return err
	}
	for _, column := range p.added {
		if err := t.run(ctx, "ALTER TABLE "+t.quoted+" ADD COLUMN "+t.define(column)); err != nil {
			return err
		}
	}
	return t.comment(ctx, p.added...)
}

func (t *target) run(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := t.session.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (t *target) create(ctx context.Context, p plan) error {
	var parts []string
	for _, column := range p.added {
		parts = append(parts, t.define(column))
	}
	if p.keys != nil {
		parts = append(parts, "UNIQUE ("+t.List(p.keys)+")")
	}
	if err := t.run(ctx, "CREATE TABLE "+t.quoted+" ("+strings.Join(parts, ", ")+")"+t.dialect.TableOptions); err != nil {
		return err
	}
	return t.comment(ctx, p.added...)
}

// A column's comment here is always a type note, which holds no quote.
func (t *target) define(column Column) string {
	definition := t.Quote(column.Name) + " " + column.SQL
	if column.NotNull {
		definition += " NOT NULL"
	}
	if column.Comment != "" && t.dialect.CommentsInline {
		definition += " COMMENT '" + column.Comment + "'"
	}
	return definition
}

func (t *target) comment(ctx context.Context, columns ...Column) error {
	var statements []string
	for _, column := range columns {
		if column.Comment != "" && !t.dialect.CommentsInline {
			statements = append(statements, "COMMENT ON COLUMN "+t.quoted+"."+t.Quote(column.Name)+" IS '"+column.Comment+"'")
		}
	}
	return t.run(ctx, statements...)
}
