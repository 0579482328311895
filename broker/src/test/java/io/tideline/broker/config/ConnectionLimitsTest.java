package io.tideline.broker.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.config.ConnectionLimits.Asked;
import io.tideline.broker.listener.ListenerFixture;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionLimitsTest {
    @RegisterExtension
    final ListenerFixture node = new ListenerFixture();

    @ParameterizedTest
    @CsvSource({
        "524288,       ,      , 20000, 5000",
        "  4096,       ,      ,  2560, 1280",
        "  4096, 100000,  5000,  2560, 1280",
        "  4096,       ,  2000,  2560, 2000",
        "  4096,       , 20000,  2560, 2560",
        "524288,    100,      ,   100,   50",
        "524288,      1,      ,     1,    1"
    })
    void oneAddressGetsEverythingOnlyIfThatWasAskedFor(
            long files, Integer total, Integer perAddress, int expectedTotal, int expectedPerAddress) {
        ConnectionLimits limits = limits(files, total, perAddress);

        assertThat(limits.maxTotal()).isEqualTo(expectedTotal);
        assertThat(limits.maxPerAddress()).isEqualTo(expectedPerAddress);
    }

    @ParameterizedTest
    @CsvSource({
        " 128, false,     ,  2048",
        " 128,  true,     ,  1228",
        " 512, false,     , 10240",
        " 512,  true,     ,  6144",
        "2048,  true,     , 20000",
        " 128, false, 9000,  9000"
    })
    void totalFollowsTheHeapUnlessItIsSet(long heapMib, boolean hasTls, Integer total, int expectedTotal) {
        assertThat(onHeap(heapMib, hasTls, total).maxTotal()).isEqualTo(expectedTotal);
    }

    @Test
    void heapThatBindsIsNamedAndOneThatIsOverruledIsWarnedOf() {
        assertThat(onHeap(128, false, null).refusal(2048, "192.0.2.1", 0).orElseThrow())
                .contains("heap");

        onHeap(128, false, null).logShortfall();
        assertThat(node.log.get(0)).startsWith("INFO").contains("2048", "heap");
        node.log.clear();

        onHeap(128, false, 10_000).logShortfall();
        assertThat(node.log).singleElement().asString().startsWith("WARN").contains("2048", "10000", "heap");
    }

    @Test
    void refusalNamesTheLimitThatBinds() {
        assertThat(limits(4096, null, null).refusal(2559, "192.0.2.1", 1279)).isEmpty();
        assertThat(limits(4096, null, null).refusal(2560, "192.0.2.1", 0).orElseThrow())
                .contains("limit of open files");
        assertThat(limits(4096, null, null).refusal(1280, "192.0.2.1", 1280).orElseThrow())
                .contains("half of the 2560");
        assertThat(limits(4096, 10, null).refusal(10, "192.0.2.1", 0).orElseThrow())
                .contains("'max.connections'");
    }

    @Test
    void settingsThatCannotBeHonouredAreWarnedOf() {
        limits(524_288, 30_000, 10_000).logShortfall();
        assertThat(node.log).isEmpty();

        limits(4096, 30_000, 10_000).logShortfall();

        assertThat(node.log).hasSize(2).allMatch(line -> line.startsWith("WARN"));
        assertThat(node.log.get(0)).contains("2560", "30000", "4096", "ulimit -n");
        assertThat(node.log.get(1)).contains("1280", "10000", "'max.connections.per.ip'");
    }

    private static ConnectionLimits limits(long files, Integer total, Integer perAddress) {
        return new ConnectionLimits(
                asked(total, 20_000),
                asked(perAddress, 5_000),
                Map.of(),
                Integer.MAX_VALUE,
                new DescriptorBudget(files),
                1L << 30,
                false);
    }

    private static ConnectionLimits onHeap(long heapMib, boolean hasTls, Integer total) {
        long heapBytes = new HeapBudgets(heapMib << 20).connectionBytes();
        return new ConnectionLimits(
                asked(total, 20_000),
                asked(null, 5_000),
                Map.of(),
                Integer.MAX_VALUE,
                new DescriptorBudget(524_288),
                heapBytes,
                hasTls);
    }

    private static Asked asked(Integer given, int byDefault) {
        return new Asked(given == null ? byDefault : given, given != null);
    }

    @Test
    void liveSettingsOutweighTheFileAndAnAddressMayHaveItsOwnLimit() {
        ConnectionLimits limits = limits(524_288, 100, null)
                .under(Map.of(
                        "max.connections",
                        "200",
                        "max.connections.per.ip",
                        "2",
                        "max.connections.per.ip.overrides",
                        "192.0.2.1:150,[::1]:0"));

        assertThat(limits.refusal(149, "192.0.2.1", 149)).isEmpty();
        assertThat(limits.refusal(150, "192.0.2.1", 150).orElseThrow()).contains("overrides");
        assertThat(limits.refusal(0, "0:0:0:0:0:0:0:1", 0)).isPresent();
        assertThat(limits.refusal(2, "192.0.2.2", 2).orElseThrow()).contains("'max.connections.per.ip'");
    }
}
