package guest

import (
	"encoding/base64"
	"strings"
)

const hexDigits = "0123456789abcdef"

// EncodeUTF8 is the ByteArray of a string's UTF-8.
func EncodeUTF8(s *String) *List { return NewByteArray(s.copyBytes()) }

func (s *String) copyBytes() []byte {
	payBytes(len(s.text))
	Reserve(int64(len(s.text)))
	return []byte(s.text)
}

// DecodeUTF8 reads a ByteArray as UTF-8, with U+FFFD for what is not.
func DecodeUTF8(array *List) *String {
	bytes := ByteArrayBytes(array)
	payBytes(len(bytes))
	Reserve(int64(len(bytes)))
	return NewString(string(bytes))
}

// EncodeHex writes a ByteArray with two digits for each byte.
func EncodeHex(array *List) *String {
	var text Builder
	for _, b := range ByteArrayBytes(array) {
		text.writeASCII([]byte{hexDigits[b>>4], hexDigits[b&15]})
	}
	return BuilderFinish(&text)
}

// DecodeHex reads what EncodeHex writes, in either case.
func DecodeHex(s *String) *List {
	payScan(2 * len(s.text))
	Reserve(int64(len(s.text)))
	bytes := make([]byte, len(s.text)/2)
	for i, c := range s.text {
		digit := CharDigit(c, 16)
		if digit < 0 || !s.isASCII() || len(s.text)%2 != 0 {
			Raise(NumberFormatFault, `Expected pairs of hexadecimal digits, but was "`+abridged(s.text)+`"`)
			break
		}
		bytes[i/2] = bytes[i/2]<<4 | byte(digit)
	}
	return NewByteArray(bytes)
}

func base64Alphabet(urlSafe bool) *base64.Encoding {
	if urlSafe {
		return base64.URLEncoding
	}
	return base64.StdEncoding
}

// EncodeBase64 writes a ByteArray in Base64, with padding.
func EncodeBase64(array *List, urlSafe bool) *String {
	return encodeBase64(ByteArrayBytes(array), base64Alphabet(urlSafe))
}

func encodeBase64(bytes []byte, alphabet *base64.Encoding) *String {
	size := alphabet.EncodedLen(len(bytes))
	payScan(size)
	Reserve(int64(size))
	return &String{text: textOfBytes(alphabet.AppendEncode(nil, bytes)), count: int64(size)}
}

// DecodeBase64 reads Base64, with or without padding.
func DecodeBase64(s *String, urlSafe bool) *List {
	bytes, ok := decodeBase64(s.text, urlSafe)
	if !ok {
		Raise(IllegalArgumentFault, `Expected Base64, but was "`+abridged(s.text)+`"`)
	}
	return NewByteArray(bytes)
}

func decodeBase64(text string, urlSafe bool) ([]byte, bool) {
	payScan(len(text))
	Reserve(2 * int64(len(text)))
	if !strings.HasSuffix(text, "=") {
		text += "==="[:-len(text)&3]
	}
	bytes, err := base64Alphabet(urlSafe).DecodeString(text)
	// Go's decoder passes over line breaks, where the JVM's refuses them.
	return bytes, err == nil && !strings.ContainsAny(text, "\r\n")
}
