package office

import (
	"fmt"
	"strconv"
	"strings"

	"graphsync/internal/parse/prose"
)

// numeral writes a count in one of Word's number formats. A format that is not
// known here gives digits, which keep the value.
func numeral(count int, format string) string {
	const largest = 3999
	if format == "none" || format == "bullet" {
		return ""
	}
	if count < 1 || count > largest {
		return strconv.Itoa(count)
	}
	// After z, Word goes on with aa and bb.
	if letters := []rune(alphabet(format)); len(letters) > 0 {
		return strings.Repeat(string(letters[(count-1)%len(letters)]), 1+(count-1)/len(letters))
	}
	switch format {
	case "upperRoman":
		return prose.Numeral(count, "I")
	case "lowerRoman":
		return prose.Numeral(count, "i")
	case "decimalZero":
		return fmt.Sprintf("%02d", count)
	case "001", "0001", "00001":
		return fmt.Sprintf("%0*d", len(format), count)
	case "decimalEnclosedCircle", "decimalEnclosedCircleChinese":
		if count <= 20 {
			return string('①' + rune(count-1))
		}
	case "chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand":
		if count < 100 {
			digits := strings.Split(",一,二,三,四,五,六,七,八,九", ",")
			tens := strings.Split(",十,二十,三十,四十,五十,六十,七十,八十,九十", ",")
			return tens[count/10] + digits[count%10]
		}
	}
	return strconv.Itoa(count)
}

func alphabet(format string) string {
	switch format {
	case "lowerLetter":
		return "abcdefghijklmnopqrstuvwxyz"
	case "upperLetter":
		return "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	case "russianLower":
		return "абвгдежзиклмнопрстуфхцчшщыэюя"
	case "russianUpper":
		return "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ"
	case "hebrew2":
		return "אבגדהוזחטיכלמנסעפצקרשת"
	case "arabicAlpha":
		return "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"
	case "arabicAbjad":
		return "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"
	case "ganada":
		return "가나다라마바사아자차카타파하"
	case "aiueoFullWidth":
		return "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
	}
	return ""
}
