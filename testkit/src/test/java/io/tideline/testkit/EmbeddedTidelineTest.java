package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.ContextHierarchy;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;

/** Drives Spring's test framework as JUnit would. Its cache of contexts is one for the JVM. */
@Execution(ExecutionMode.SAME_THREAD)
class EmbeddedTidelineTest {
    private static final List<Boolean> FOLDER_EXISTED_AS_CLIENT_CLOSED = new CopyOnWriteArrayList<>();

    private final List<TestContextManager> runs = new CopyOnWriteArrayList<>();

    /** Like an application's client, it knows the cluster by a property alone. */
    record Client(Environment environment) implements DisposableBean {
        @Override
        public void destroy() {
            FOLDER_EXISTED_AS_CLIENT_CLOSED.add(Path.of(environment.getRequiredProperty("tideline.client-file"))
                    .toFile()
                    .exists());
        }
    }

    static class Broken {
        Broken(TestCluster cluster) {
            throw new IllegalStateException(cluster.dataFolder(1).toString());
        }
    }

    static class Nothing {}

    @EmbeddedTideline(nodes = 1)
    @ContextConfiguration(classes = Client.class)
    @TestPropertySource(properties = "spring.kafka.producer.bootstrap-servers=127.0.0.1:1")
    static class Orders {}

    static class Refunds extends Orders {}

    @EmbeddedTideline(nodes = 1, security = SecurityProtocol.SASL_PLAINTEXT, users = "billing", connectAs = "billing")
    static class Secured extends Orders {}

    @EmbeddedTideline(nodes = 1)
    @ContextConfiguration(classes = Broken.class)
    static class CannotStart {}

    @EmbeddedTideline(nodes = 1)
    @ContextHierarchy({@ContextConfiguration(classes = Nothing.class), @ContextConfiguration(classes = Client.class)})
    static class Layered {}

    @ContextConfiguration(classes = Nothing.class)
    static class Unrelated {}

    @TidelineTest
    static class Twice extends Orders {}

    static class TwiceInAMethod extends Orders {
        @TidelineTest
        void fails() {}
    }

    @EmbeddedTideline(nodes = 1)
    @ContextHierarchy(@ContextConfiguration(classes = Nothing.class))
    static class Parent {}

    @EmbeddedTideline(nodes = 3)
    @ContextHierarchy(@ContextConfiguration(classes = Client.class))
    static class LargerChild extends Parent {}

    @AfterEach
    void closeContexts() {
        runs.forEach(run -> run.getTestContext().markApplicationContextDirty(DirtiesContext.HierarchyMode.EXHAUSTIVE));
        FOLDER_EXISTED_AS_CLIENT_CLOSED.clear();
    }

    @Test
    void classesShareAClusterWhichClosesLastWithTheirContext() throws Exception {
        TestContextManager orders = begin(Orders.class);
        TestCluster cluster = clusterOf(orders);
        Path folder = cluster.dataFolder(1);
        assertThat(List.of("spring.kafka.bootstrap-servers", "spring.kafka.producer.bootstrap-servers"))
                .map(contextOf(orders).getEnvironment()::getProperty)
                .containsOnly(cluster.bootstrapServers());
        orders.afterTestClass();

        TestContextManager refunds = begin(Refunds.class);
        assertThat(clusterOf(refunds)).isSameAs(cluster);
        refunds.getTestContext().markApplicationContextDirty(null);

        assertThat(FOLDER_EXISTED_AS_CLIENT_CLOSED).containsExactly(true);
        assertThat(folder).doesNotExist();
    }

    @Test
    void classWithoutTheAnnotationGetsNoCluster() throws Exception {
        TestContextManager unrelated = begin(Unrelated.class);

        assertThat(contextOf(unrelated).getBeansOfType(TestCluster.class)).isEmpty();
        unrelated.afterTestClass();
    }

    @Test
    void secondAnnotationIsRefused() {
        assertThatThrownBy(() -> begin(Twice.class)).hasMessageContaining("a second cluster from @TidelineTest");
        assertThatThrownBy(() -> begin(TwiceInAMethod.class))
                .hasMessageContaining("a second cluster from @TidelineTest");
    }

    @Test
    @Tag("slow")
    void nodeThatStopsByItselfFailsTheTestThoughNothingWaitsForIt() throws Exception {
        TestContextManager orders = begin(Orders.class);
        TestCluster cluster = clusterOf(orders);
        cluster.stop(1);
        cluster.corrupt(1, Damage.metadataLog());
        cluster.restart(1);

        await().untilAsserted(() -> assertThatThrownBy(
                        () -> orders.afterTestMethod(new Orders(), Object.class.getMethod("toString"), null))
                .hasMessageContaining("Node 1 has stopped by itself"));
    }

    @Test
    @Tag("slow")
    void levelOfAHierarchyThatAsksForAnotherClusterIsRefused() throws Exception {
        begin(Parent.class);

        assertThatThrownBy(() -> contextOf(begin(LargerChild.class)))
                .rootCause()
                .hasMessageContaining("need the same @EmbeddedTideline");
    }

    static List<Named<Consumer<TestCluster>>> faults() {
        return List.of(
                Named.of("kill", cluster -> cluster.kill(1)),
                Named.of("cut", cluster -> cluster.isolateFromClients(1)),
                Named.of("delay", cluster -> cluster.delayClients(1, Duration.ofSeconds(1))),
                Named.of("drop", cluster -> cluster.dropNextAcknowledgement(1)),
                Named.of("hung disk", cluster -> cluster.hangDisk(1)),
                Named.of("full disk", cluster -> cluster.fillDisk(1)),
                Named.of("close", TestCluster::close));
    }

    @ParameterizedTest
    @Tag("slow")
    @MethodSource("faults")
    void faultThatAClassLeavesDoesNotReachTheNext(Consumer<TestCluster> fault) throws Exception {
        TestContextManager orders = begin(Orders.class);
        TestCluster faulty = clusterOf(orders);
        Path folder = faulty.dataFolder(1);

        fault.accept(faulty);
        orders.afterTestClass();

        assertThat(folder).doesNotExist();
        assertThat(begin(Refunds.class).getTestContext().hasApplicationContext())
                .isFalse();
    }

    @Test
    @Tag("slow")
    void otherAttributesGiveAnotherClusterAndItsLogin() throws Exception {
        TestContextManager secured = begin(Secured.class);

        assertThat(clusterOf(secured)).isNotSameAs(clusterOf(begin(Orders.class)));
        assertThat(contextOf(secured).getEnvironment().getProperty("spring.kafka.properties.sasl.jaas.config"))
                .contains("billing", clusterOf(secured).password("billing"));
    }

    @Test
    @Tag("slow")
    void contextThatCannotStartClosesItsCluster() {
        assertThatThrownBy(() -> contextOf(begin(CannotStart.class)))
                .rootCause()
                .hasMessageContaining("tideline-testkit-")
                .satisfies(cause -> assertThat(Path.of(cause.getMessage())).doesNotExist());
    }

    @Test
    @Tag("slow")
    void hierarchyOfContextsHasOneCluster() throws Exception {
        ApplicationContext child = contextOf(begin(Layered.class));

        assertThat(child.getBean(TestCluster.class)).isSameAs(child.getParent().getBean(TestCluster.class));
    }

    private TestContextManager begin(Class<?> testClass) throws Exception {
        TestContextManager run = new TestContextManager(testClass);
        runs.add(run);
        run.beforeTestClass();
        return run;
    }

    private static ApplicationContext contextOf(TestContextManager run) {
        return run.getTestContext().getApplicationContext();
    }

    private static TestCluster clusterOf(TestContextManager run) {
        return contextOf(run).getBean(TestCluster.class);
    }
}
