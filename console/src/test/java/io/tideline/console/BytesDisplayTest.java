package io.tideline.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class BytesDisplayTest {

    @Test
    void bytesThatAreNotTextBecomeEscapes() {
        assertThat(marked(BytesDisplay.ofName(hex("00000080"), false))).isEqualTo("[\\x00\\x00\\x00\\x80]");
        assertThat(marked(BytesDisplay.ofText(hex("61ff62c3"), false))).isEqualTo("a[\\xff]b[\\xc3]");
        assertThat(marked(BytesDisplay.ofText(text("zwölf 😀\r\n\u200b\\x00"), false)))
                .isEqualTo("zwölf 😀[\\x0d]\n[\\u200b]\\x00");
    }

    @Test
    void aCharacterThatTheCutHasSplitIsNotCalledBad() {
        assertThat(marked(BytesDisplay.ofText(hex("61c3"), true))).isEqualTo("a");
    }

    @Test
    void spaceShowsWhereItCouldBeMissed() {
        assertThat(marked(BytesDisplay.ofName(text("  "), false))).isEqualTo("[\\x20\\x20]");
        assertThat(marked(BytesDisplay.ofName(text(" a b\t "), false))).isEqualTo("[\\x20]a b[\\x09\\x20]");
        assertThat(marked(BytesDisplay.ofText(text(" \n"), false))).isEqualTo("[\\x20\\x0a]");
    }

    @Test
    void noTwoKeysLookTheSame() {
        Random random = new Random(1);
        byte[] alphabet = hex("0020090a5c78303880818bc2c3e2efbfbd").toByteArray();
        Map<String, ByteString> seen = new HashMap<>();
        for (int i = 0; i < 30_000; i++) {
            byte[] key = new byte[1 + random.nextInt(4)];
            for (int at = 0; at < key.length; at++) {
                key[at] = alphabet[random.nextInt(alphabet.length)];
            }
            ByteString bytes = ByteString.copyFrom(key);
            String shown = marked(BytesDisplay.ofName(bytes, false));

            assertThat(shown).isEqualTo(shown.strip());
            assertThat(seen.computeIfAbsent(shown, any -> bytes)).as(shown).isEqualTo(bytes);
        }
    }

    @Test
    void whatIsShownStaysInProportionToItsBytes() {
        BytesDisplay striped = BytesDisplay.ofText(hex("6100".repeat(2_048)), false);
        ByteString deep = text("[".repeat(20) + "1,".repeat(2_000));

        assertThat(striped.runs()).hasSizeLessThan(260);
        assertThat(marked(striped)).startsWith("a[\\x00]a").endsWith("\\x61\\x00\\x61\\x00]");
        assertThat(JsonLayout.indent(deep)).isEqualTo(deep);
    }

    @Test
    void jsonIsIndentedWithItsTokensAsTheyAre() {
        assertThat(JsonLayout.indent(text("{\"id\" :9007199254740993,\r\n\"in\":[\"é,{\\\"\\u00e9\",{\r\n}]}"))
                        .toStringUtf8())
                .isEqualTo("{\n  \"id\": 9007199254740993,\n  \"in\": [\n    \"é,{\\\"\\u00e9\",\n    {}\n  ]\n}");
        assertThat(JsonLayout.indent(text("[\"cut, [short\\")).toStringUtf8()).isEqualTo("[\n  \"cut, [short\\");
    }

    @Test
    void aLongStringOfEscapesDoesNotOverflowTheStack() {
        ByteString json = text("\"" + "a\\n".repeat(80_000) + "\"");

        assertThat(JsonLayout.indent(json)).isEqualTo(json);
    }

    private static String marked(BytesDisplay shown) {
        return shown.runs().stream()
                .map(run -> run.escape() ? "[" + run.text() + "]" : run.text())
                .collect(Collectors.joining());
    }

    private static ByteString hex(String digits) {
        return ByteString.copyFrom(HexFormat.of().parseHex(digits));
    }

    private static ByteString text(String text) {
        return ByteString.copyFromUtf8(text);
    }
}
