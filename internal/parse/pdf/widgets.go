package pdf

import (
	"cmp"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"graphsync/internal/parse/prose"
)

// field reads a widget. One that the engine cannot tie to a field is counted.
func (p page) field(ref references.FPDF_ANNOTATION) field {
	const password = 1 << 13
	form, c := p.formHandle(), &calls{}
	var f field
	switch kind := ask(c, p.FPDFAnnot_GetFormFieldType, requests.FPDFAnnot_GetFormFieldType{FormHandle: form, Annotation: ref}).FormFieldType; kind {
	case enums.FPDF_FORMFIELD_TYPE_PUSHBUTTON, enums.FPDF_FORMFIELD_TYPE_SIGNATURE:
	case enums.FPDF_FORMFIELD_TYPE_CHECKBOX, enums.FPDF_FORMFIELD_TYPE_RADIOBUTTON:
		// The state that is shown belongs to this box, whereas the value is that of its whole group.
		state := p.entry(ref, "AS")
		if state == "" && kind == enums.FPDF_FORMFIELD_TYPE_CHECKBOX {
			state = p.entry(ref, "V")
		}
		f.isBox, f.value = true, prose.Box(state != "" && state != "Off")
	default:
		var chosen []string
		if kind == enums.FPDF_FORMFIELD_TYPE_COMBOBOX || kind == enums.FPDF_FORMFIELD_TYPE_LISTBOX {
			chosen = p.chosen(form, ref)
		}
		if ask(c, p.FPDFAnnot_GetFormFieldFlags, requests.FPDFAnnot_GetFormFieldFlags{FormHandle: form, Annotation: ref}).Flags&password == 0 {
			value := ask(c, p.FPDFAnnot_GetFormFieldValue, requests.FPDFAnnot_GetFormFieldValue{FormHandle: form, Annotation: ref}).FormFieldValue
			f.value = clean(cmp.Or(strings.Join(chosen, ", "), value))
		}
	}
	if c.err != nil {
		p.omitted.Add("unread form fields", 1)
		return field{}
	}
	f.name = clean(cmp.Or(
		ask(&calls{}, p.FPDFAnnot_GetFormFieldAlternateName, requests.FPDFAnnot_GetFormFieldAlternateName{FormHandle: form, Annotation: ref}).FormFieldAlternateName,
		ask(c, p.FPDFAnnot_GetFormFieldName, requests.FPDFAnnot_GetFormFieldName{FormHandle: form, Annotation: ref}).FormFieldName))
	return f
}

// chosen returns the labels of a list's chosen options. The field's value may be only a code.
func (p page) chosen(form references.FPDF_FORMHANDLE, ref references.FPDF_ANNOTATION) (labels []string) {
	c := &calls{}
	for i := range ask(c, p.FPDFAnnot_GetOptionCount, requests.FPDFAnnot_GetOptionCount{FormHandle: form, Annotation: ref}).OptionCount {
		if ask(c, p.FPDFAnnot_IsOptionSelected, requests.FPDFAnnot_IsOptionSelected{FormHandle: form, Annotation: ref, Index: i}).IsOptionSelected {
			labels = append(labels, ask(c, p.FPDFAnnot_GetOptionLabel, requests.FPDFAnnot_GetOptionLabel{FormHandle: form, Annotation: ref, Index: i}).OptionLabel)
		}
	}
	return labels
}

// formHandle loads the document's form when its first field is met. The engine runs no scripts.
func (p page) formHandle() references.FPDF_FORMHANDLE {
	if p.form == "" {
		p.form = ask(p.calls, p.FPDFDOC_InitFormFillEnvironment, requests.FPDFDOC_InitFormFillEnvironment{
			Document: p.document.ref,
			FormFillInfo: structs.FPDF_FORMFILLINFO{ // the library insists on these
				FFI_Invalidate:         func(references.FPDF_PAGE, float64, float64, float64, float64) {},
				FFI_SetCursor:          func(enums.FXCT) {},
				FFI_SetTimer:           func(int, func(int)) int { return 0 },
				FFI_KillTimer:          func(int) {},
				FFI_GetLocalTime:       func() structs.FPDF_SYSTEMTIME { return structs.FPDF_SYSTEMTIME{} },
				FFI_GetPage:            func(references.FPDF_DOCUMENT, int) *references.FPDF_PAGE { return nil },
				FFI_GetRotation:        func(references.FPDF_PAGE) enums.FPDF_PAGE_ROTATION { return enums.FPDF_PAGE_ROTATION_NONE },
				FFI_ExecuteNamedAction: func(string) {},
			},
		}).FormHandle
	}
	return p.form
}
