package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.client.internal.network.ClientSettings;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientFileTest {
    @TempDir
    Path folder;

    @Test
    void fileIsReadAsPeopleSaveIt() throws IOException {
        ClientSettings settings = read(String.join(
                "\r\n",
                "\uFEFFbootstrap.servers = a:1, b\\:2 ",
                "",
                "# Ours",
                "client.id=büro\u00a0",
                "security.protocol=sasl_plaintext\t",
                "sasl.mechanisms=SCRAM-SHA-256",
                "sasl.password=p\\a#s \"s=\\ ",
                "sasl.username=zoë"));

        assertThat(settings.bootstrap()).containsExactly(new Endpoint("a", 1), new Endpoint("b", 2));
        assertThat(settings.clientId()).isEqualTo("büro");
        assertThat(settings.tls()).isNull();
        assertThat(settings.credentials().mechanism()).isEqualTo(Mechanism.SCRAM_SHA_256);
        assertThat(settings.credentials().plainMessage()).isEqualTo("\0zoë\0p\\a#s \"s=\\");
    }

    @Test
    void javasSpellingOfALoginIsTaken() throws IOException {
        ClientSettings settings = read("""
                bootstrap.servers=a:1
                security.protocol=SASL_PLAINTEXT
                sasl.mechanism=SCRAM-SHA-512
                sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\
                    username='alice' \\
                    password="a \\\\"b;# c";
                """);

        assertThat(settings.credentials().plainMessage()).isEqualTo("\0alice\0a \"b;# c");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sasl.pasword=hunter2                      | line 2: a client file has no key 'sasl.pasword'. Did you mean 'sasl.password'?
            hunter2                                   | line 2: write it as KEY=VALUE
            hunter2==                                 | no key like this one
            sasl.password=hunter2                     | no effect unless security.protocol is SASL_SSL
            ssl.ca.location=ca.pem                    | no effect unless security.protocol is SSL
            security.protocol=hunter2                 | must be one of PLAINTEXT
            security.protocol=SSL # on                | a comment cannot follow
            client.id="a"                             | quotes would become part
            bootstrap.servers=b:2                     | an earlier line gives it another value
            ssl.endpoint.identification.algorithm=    | always checked
            enable.ssl.certificate.verification=false | always checked
            ssl.truststore.password=hunter2           | only PEM files are read
            security.protocol=SSL~ssl.truststore.location=a.jks  | needs ssl.truststore.type=PEM
            security.protocol=SSL~ssl.ca.location=ca.pem         | ca.pem: there is no such file
            security.protocol=SSL~ssl.ca.pem=hunter2             | holds no certificate
            security.protocol=SSL~ssl.certificate.location=a     | needs ssl.key.location
            security.protocol=SASL_SSL~sasl.password=hunter2     | needs sasl.username and sasl.password
            security.protocol=SASL_PLAINTEXT~sasl.jaas.config=a.Krb5LoginModule required password=hunter2; | is not a ScramLoginModule
            allow.unauthenticated.network.access=hunter2         | must be true or false
            security.protocol=SASL_PLAINTEXT~sasl.username=a~sasl.password=hunter2~sasl.mechanism=GSSAPI   | must be SCRAM-SHA-256
            """)
    void mistakeIsNamedWithoutItsValue(String lines, String explanation) {
        assertThatThrownBy(() -> read("bootstrap.servers=a:1\n" + lines.replace('~', '\n')))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(explanation)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void utf16IsRefusedByName() throws IOException {
        Path file = Files.writeString(folder.resolve("client.properties"), "bootstrap.servers=a:1", UTF_16);

        assertThatThrownBy(() -> Tideline.builder(file)).hasMessageContaining("save it as UTF-8");
    }

    @Test
    void addressesMayComeFromElsewhere() throws IOException {
        TidelineBuilder builder = Tideline.builder(Files.writeString(folder.resolve("client.properties"), ""));

        assertThatThrownBy(builder::connect).hasMessageContaining("no bootstrap.servers");
        assertThat(builder.addresses("a:1").connect().settings().bootstrap()).hasSize(1);
    }

    private ClientSettings read(String text) throws IOException {
        return Tideline.builder(Files.writeString(folder.resolve("client.properties"), text))
                .connect()
                .settings();
    }
}
