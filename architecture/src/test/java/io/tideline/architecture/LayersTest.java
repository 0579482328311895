package io.tideline.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Maven holds the order of the modules. This holds the order within them. */
class LayersTest {
    @Test
    void everyModuleIsLookedAt() {
        assertThat(Product.CLASSES.getPackage("io.tideline").getSubpackages())
                .map(JavaPackage::getRelativeName)
                .contains(
                        "protocol",
                        "durable",
                        "certificates",
                        "metadata",
                        "log",
                        "coordinator",
                        "broker",
                        "console",
                        "client",
                        "cli",
                        "history",
                        "testkit",
                        "harness",
                        "benchmarks");
    }

    @Test
    void noPackageDependsOnItself() {
        slices().assignedFrom(new ByPackage()).should().beFreeOfCycles().check(Product.CLASSES);
    }

    @Test
    void storageHasLayers() {
        assertLayers(
                "io.tideline.log",
                "disk",
                "journal segment aborts producers state",
                "store",
                "cleaning",
                "replication",
                "shard");
    }

    @Test
    void metadataHasLayers() {
        assertLayers(
                "io.tideline.metadata",
                "records",
                "access topic",
                "image",
                "clock liveness upgrade",
                "controller",
                "quorum");
    }

    @Test
    void coordinatorsHaveLayers() {
        assertLayers(
                "io.tideline.coordinator",
                "memory",
                "runtime",
                "group.assignment",
                "group.state",
                "offsets group.classic group.consumer",
                "group",
                "transaction");
    }

    @Test
    void typesOfGroupKnowNothingOfEachOther() {
        slices().matching("io.tideline.coordinator.group.(classic|consumer)")
                .should()
                .notDependOnEachOther()
                .check(Product.CLASSES);
    }

    @Test
    void settingsDependOnNoFeature() {
        noClasses()
                .that()
                .resideInAPackage("io.tideline.broker.config")
                .should()
                .dependOnClassesThat(resideInAPackage("io.tideline.broker..")
                        .and(resideOutsideOfPackages("io.tideline.broker.config", "io.tideline.broker.startup")))
                .check(Product.CLASSES);
    }

    @Test
    void nothingInTheBrokerDependsOnItsWiring() {
        noClasses()
                .that()
                .resideInAPackage("io.tideline.broker.*..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.tideline.broker")
                .check(Product.CLASSES);
    }

    @Test
    void handlersReachReplicasOnlyThroughAShard() {
        noClasses()
                .that()
                .resideInAnyPackage("io.tideline.broker.api..", "io.tideline.console..")
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                        "io.tideline.log.replication",
                        "io.tideline.log.store",
                        "io.tideline.log.journal",
                        "io.tideline.broker.partition"))
                .check(Product.CLASSES);
    }

    /** From the bottom up. No package may depend on one of a higher layer. */
    private static void assertLayers(String root, String... layers) {
        List<String[]> packages = Arrays.stream(layers)
                .map(layer -> Arrays.stream(layer.split(" "))
                        .map(name -> root + "." + name)
                        .toArray(String[]::new))
                .toList();
        for (int layer = 0; layer < packages.size() - 1; layer++) {
            String[] above =
                    packages.stream().skip(layer + 1L).flatMap(Arrays::stream).toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAnyPackage(packages.get(layer))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(above)
                    .check(Product.CLASSES);
        }
    }

    private static final class ByPackage implements SliceAssignment {
        /** The client's public package is two layers: these, above its internals, and the value types below them. */
        private static final String CLIENT_ENTRY_POINTS =
                "io\\.tideline\\.client\\.(Tideline|\\w+Builder|\\w*Admin|ClientMeters)(\\$.*)?";

        @Override
        public SliceIdentifier getIdentifierOf(JavaClass type) {
            if (type.getName().matches(CLIENT_ENTRY_POINTS)) {
                return SliceIdentifier.of("the client's entry points");
            }
            return type.getPackageName().startsWith("io.tideline.")
                    ? SliceIdentifier.of(type.getPackageName())
                    : SliceIdentifier.ignore();
        }

        @Override
        public String getDescription() {
            return "packages";
        }
    }
}
