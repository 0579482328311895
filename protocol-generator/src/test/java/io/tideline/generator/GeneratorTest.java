package io.tideline.generator;

import static io.tideline.generator.ApiCatalog.upTo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the generated code does is tested in the protocol module, against Kafka's own codec. */
class GeneratorTest {
    @TempDir
    Path sources;

    @Test
    void secondRunTouchesNoFile() throws IOException {
        Generator.generate(List.of(upTo("Produce", 11)), sources);
        FileTime longAgo = FileTime.fromMillis(1_000_000);
        Files.setLastModifiedTime(file("ProduceRequest"), longAgo);

        Generator.generate(List.of(upTo("Produce", 11)), sources);

        assertThat(Files.getLastModifiedTime(file("ProduceRequest"))).isEqualTo(longAgo);
    }

    @Test
    void fieldAppearsOnceItsVersionIsServed() throws IOException {
        Generator.generate(List.of(upTo("Produce", 12)), sources);
        assertThat(file("ProduceRequest")).content().doesNotContain("topicId");

        Generator.generate(List.of(upTo("Produce", 13)), sources);
        assertThat(file("ProduceRequest")).content().contains("UUID topicId");
    }

    @Test
    void apiThatLeavesTheCatalogLosesItsFiles() throws IOException {
        Generator.generate(List.of(upTo("Produce", 11), upTo("Fetch", 16)), sources);
        Generator.generate(List.of(upTo("Fetch", 16)), sources);

        assertThat(file("ProduceRequest")).doesNotExist();
        assertThat(file("FetchRequest")).exists();
    }

    @Test
    void mistakeInTheCatalogIsNamed() {
        assertThatThrownBy(() -> Generator.generate(List.of(upTo("Prodcue", 11)), sources))
                .hasMessage("There is no schema for ProdcueRequest");
        assertThatThrownBy(() -> Generator.generate(List.of(upTo("Produce", 99)), sources))
                .hasMessageContainingAll("ProduceRequest", "not version 99");
    }

    private Path file(String className) {
        return sources.resolve("io/tideline/protocol/message/" + className + ".java");
    }
}
