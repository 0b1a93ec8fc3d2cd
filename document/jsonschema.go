package document

import (
	"encoding/json"
)

type object = map[string]any

// JSONSchema returns the descriptor as a JSON Schema, for editors. It holds
// everything that [Descriptor.Validate] checks except the Check functions.
func (d Descriptor) JSONSchema(title string) []byte {
	root := d.jsonSchema()
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", title
	text, _ := json.MarshalIndent(root, "", "  ") // maps and slices of strings always encode
	return append(text, '\n')
}

func (d Descriptor) jsonSchema() object {
	properties, required := object{}, []string{}
	if d.Type != "" {
		properties["type"], required = object{"const": d.Type, "description": d.Doc}, []string{"type"}
	}
	for _, option := range d.Options {
		properties[option.Name] = option.jsonSchema()
		if option.Required {
			required = append(required, option.Name)
		}
	}
	mapping := object{"type": "object", "properties": properties, "additionalProperties": false}
	if len(required) > 0 {
		mapping["required"] = required
	}
	var groups []object
	for _, group := range d.OneOf {
		var choices []object
		for _, name := range group {
			choices = append(choices, object{"required": []string{name}})
		}
		groups = append(groups, object{"oneOf": choices})
	}
	if groups != nil {
		mapping["allOf"] = groups
	}
	return mapping
}

func (o Option) jsonSchema() object {
	value := o.valueSchema()
	if o.List {
		list := object{"type": "array", "items": value}
		if o.Required {
			list["minItems"] = 1
		}
		if o.Type >= TextMap {
			value = list
		} else {
			value = object{"anyOf": []object{list, value}}
		}
	}
	value["description"] = o.Doc
	return value
}

func (o Option) valueSchema() object {
	scalar := []string{"string", "number", "boolean"}
	switch o.Type {
	case Bool:
		return object{"enum": []any{true, false, "yes", "no", "on", "off"}}
	case Count:
		return object{"type": "integer", "minimum": 0}
	case Variable:
		return object{"type": "string", "pattern": variablePattern}
	case TextMap:
		return object{"type": "object", "additionalProperties": object{"type": scalar}}
	case ScalarMap:
		return object{"type": "object", "additionalProperties": object{"type": append(scalar, "null")}}
	case Mapping:
		return o.Fields.jsonSchema()
	case Component:
		return o.componentSchema()
	case Any:
		return object{}
	}
	if o.Choices == nil {
		return object{"type": scalar}
	}
	var choices []any
	for _, choice := range o.Choices {
		if choices = append(choices, choice); isJSONNumber(choice) {
			choices = append(choices, json.Number(choice))
		}
	}
	return object{"enum": choices}
}

// componentSchema uses if and then, for which editors give better messages than for oneOf.
func (o Option) componentSchema() object {
	types, cases := []string{}, []object{}
	for _, variant := range o.Variants {
		types = append(types, variant.Type)
		chosen := object{"properties": object{"type": object{"const": variant.Type}}, "required": []string{"type"}}
		cases = append(cases, object{"if": chosen, "then": variant.jsonSchema()})
	}
	return object{"type": "object", "required": []string{"type"}, "properties": object{"type": object{"enum": types}}, "allOf": cases}
}
