package io.tideline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No command here gets as far as connecting. */
class ProfileTest {
    private final Map<String, String> environment = new HashMap<>();
    private Path clientFile;
    private Path profiles;

    @BeforeEach
    void addProfiles(@TempDir Path home) throws IOException {
        environment.put("HOME", home.toString());
        profiles = home.resolve(".config/tideline/profiles");
        clientFile = Files.writeString(home.resolve("admin.properties"), """
                bootstrap.servers=127.0.0.1:1
                security.protocol=SASL_PLAINTEXT
                sasl.mechanism=SCRAM-SHA-256
                sasl.username=admin
                sasl.password=hunter2
                """);
        assertThat(run("profile add prod --config " + clientFile).status()).isZero();
        assertThat(run("profile add local -b 127.0.0.1:2").status()).isZero();
    }

    @Test
    void profileKeepsThePathAndNoSecretAndGoesWithoutItsClientFile() {
        assertThat(profiles.resolve("prod.properties")).hasContent("client.file=" + clientFile);
        assertThat(run("profile list").out()).containsPattern("local +127.0.0.1:2 +-\nprod +- +/");
        assertThat(run("profile add prod -b 127.0.0.1:3").err()).contains("exists already");
        assertThat(run("profile remove prod").status()).isEqualTo(7);

        assertThat(run("profile remove prod --yes").status()).isZero();

        assertThat(run("profile list").out()).doesNotContain("prod");
        assertThat(clientFile).exists();
    }

    @Test
    void optionTakesNothingFromTheEnvironment() {
        environment.putAll(Map.of(
                "TIDELINE_PROFILE", "prod", "TIDELINE_BOOTSTRAP", "127.0.0.1:3", "TIDELINE_CONFIG", "" + clientFile));

        assertThat(run("profile show --profile local --format json").out())
                .isEqualTo("{\"profile\":\"local\",\"bootstrapServers\":[\"127.0.0.1:2\"],\"clientFile\":null}\n");
    }

    @Test
    void addressThatIsTypedGetsNoLoginOfTheInheritedProfile() {
        environment.put("TIDELINE_PROFILE", "prod");
        assertThat(run("profile show").out()).contains("prod", "127.0.0.1:1", "admin.properties");

        Run elsewhere = run("profile show -b 127.0.0.1:3");

        assertThat(elsewhere.out()).contains("127.0.0.1:3").doesNotContain("admin.properties");
        assertThat(elsewhere.err()).contains("'prod' of TIDELINE_PROFILE is not used");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TIDELINE_BOOTSTRAP", "TIDELINE_CONFIG"})
    void inheritedProfileBesideAnotherVariableIsRefused(String other) {
        environment.putAll(Map.of("TIDELINE_PROFILE", "local", other, "127.0.0.1:3"));

        assertRefused(run("profile show"), 2, "Both TIDELINE_PROFILE and " + other);
    }

    @Test
    void variableThatLosesToAnotherIsNamed() {
        environment.putAll(Map.of("TIDELINE_BOOTSTRAP", "127.0.0.1:3", "TIDELINE_CONFIG", "" + clientFile));
        assertThat(run("profile show").err()).contains("TIDELINE_BOOTSTRAP is not used", "127.0.0.1:1");

        environment.put("TIDELINE_BOOTSTRAP", "127.0.0.1:1");
        assertThat(run("profile show").err()).isEmpty();
    }

    @Test
    void questionNamesTheCluster() {
        assertRefused(run("node decommission 3 --profile prod"), 7, "(profile 'prod', cluster at 127.0.0.1:1)?");
    }

    @Test
    void profileThatIsMissingOrHasNoAddressNeverFallsBackToTheDefault() throws IOException {
        assertRefused(run("profile show --profile prd"), 5, "Did you mean 'prod'?");
        assertRefused(run("profile show --profile ../prod"), 2, "cannot name a profile");
        Files.writeString(clientFile, "security.protocol=PLAINTEXT");
        assertRefused(run("profile show --profile prod"), 2, "no bootstrap.servers");
        assertRefused(run("profile add other --config " + clientFile), 2, "no bootstrap.servers");
    }

    @Test
    void fileAsAnEditorSavesItIsRead() throws IOException {
        Files.writeString(
                profiles.resolve("edited.properties"),
                "\uFEFF# ours\r\n\r\n bootstrap.servers = 127.0.0.1:4\u00a0\r\nclient.file: ../../../admin.properties");

        assertThat(run("profile show --profile edited").out()).contains("127.0.0.1:4", "admin.properties");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sasl.password=hunter2         | put anything else in the client file
            hunter2                       | put anything else in the client file
            clientfile=a                  | write it as client.file=VALUE
            client.file=                  | has no value
            client.file=~/missing         | there is no file
            bootstrap.servers=127.0.0.1:5 | line 1 gives bootstrap.servers another value
            """)
    void badLineGetsOneSentenceWithItsPlace(String line, String explanation) throws IOException {
        Files.writeString(profiles.resolve("bad.properties"), "bootstrap.servers=127.0.0.1:4\n" + line);

        assertRefused(run("profile show --profile bad"), 2, "bad.properties, line 2: ", explanation);
        Run list = run("profile list");
        assertRefused(list, 2, explanation);
        assertThat(list.out()).contains("local", "prod");
    }

    private static void assertRefused(Run run, int status, String... explanation) {
        assertThat(run.err()).hasLineCount(1).contains(explanation).doesNotContain("hunter2");
        assertThat(run.status()).isEqualTo(status);
    }

    private Run run(String words) {
        return Run.in(environment, words.split(" ", -1));
    }
}
