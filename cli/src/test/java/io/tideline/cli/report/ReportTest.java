package io.tideline.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
    private final Report report = new Report()
            .with("name", "a\"b\n")
            .with("totalSize", new Size(1536))
            .with(
                    "nodes",
                    new ReportTable<>(List.of(2, 10))
                            .column("node", id -> id)
                            .column("inSync", id -> id == 2 ? List.of(1, 2) : List.of())
                            .column("lag", id -> id == 2 ? null : 7));

    @Test
    void textIsAlignedAndShowsControlCharactersAsEscapes() {
        assertThat(report.toText().lines())
                .containsExactly(
                        "Name:        a\"b\\u000a",
                        "Total size:  1.5 KiB",
                        "",
                        "NODE  IN-SYNC  LAG",
                        "2     1,2      -",
                        "10    -        7");
    }

    @Test
    void jsonEscapesWhatCouldDriveATerminalOrReorderItsText() {
        String text = "é\u007F\u009B\u202E\u2066\u2028" + Character.toString(0xE0041);

        assertThat(Json.line(List.of(text)))
                .asString(UTF_8)
                .isEqualTo("[\"é\\u007F\\u009B\\u202E\\u2066\\u2028\\uDB40\\uDC41\"]\n");
    }

    @Test
    void jsonKeepsTypesAndExactValues() {
        assertThat(report.toJson()).asString(UTF_8).isEqualTo("""
                {"name":"a\\"b\\n","totalSize":1536,"nodes":[{"node":2,"inSync":[1,2],"lag":null},{"node":10,"inSync":[],"lag":7}]}
                """);
    }
}
