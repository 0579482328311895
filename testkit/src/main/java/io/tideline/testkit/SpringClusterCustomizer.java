package io.tideline.testkit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.util.ReflectionUtils;

/** Carries out {@link EmbeddedTideline}. It is part of the key of Spring's context cache, so it equals by the annotation. */
record SpringClusterCustomizer(EmbeddedTideline wanted) implements ContextCustomizer {
    static final String BEAN = "tidelineTestCluster";

    private static final String ANNOTATION_BEAN = "tidelineTestClusterAnnotation";

    /** What is set for one kind of client wins over the common value, and might lead a test to a real cluster. */
    private static final List<String> PREFIXES = List.of(
            "spring.kafka.",
            "spring.kafka.admin.",
            "spring.kafka.consumer.",
            "spring.kafka.producer.",
            "spring.kafka.streams.");

    /** Named in {@code spring.factories}, so that nothing loads it where there is no Spring. */
    static final class Factory implements ContextCustomizerFactory {
        @Override
        public @Nullable ContextCustomizer createContextCustomizer(
                Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
            EmbeddedTideline wanted =
                    TestContextAnnotationUtils.findMergedAnnotation(testClass, EmbeddedTideline.class);
            if (wanted == null) {
                return null;
            }
            if (TestContextAnnotationUtils.hasAnnotation(testClass, TidelineTest.class)
                    || Stream.of(ReflectionUtils.getAllDeclaredMethods(testClass))
                            .anyMatch(method -> AnnotatedElementUtils.hasAnnotation(method, TidelineTest.class))) {
                throw new IllegalArgumentException(
                        "%s would get a second cluster from @TidelineTest: remove that, and take the TestCluster with @Autowired."
                                .formatted(testClass.getName()));
            }
            return new SpringClusterCustomizer(wanted);
        }
    }

    @Override
    public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
        // The first step of a refresh: no condition has read a property yet, and a failure from here on destroys the
        // beans.
        context.addBeanFactoryPostProcessor(new BeanDefinitionRegistryPostProcessor() {
            @Override
            public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
                // In a hierarchy of contexts, the topmost has the cluster.
                TestCluster cluster = context.containsBean(BEAN) ? inheritedBy(context) : startIn(context);
                context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new MapPropertySource(BEAN, propertiesOf(cluster)));
            }
        });
    }

    private TestCluster inheritedBy(ConfigurableApplicationContext context) {
        if (!wanted.equals(context.getBean(ANNOTATION_BEAN))) {
            throw new IllegalArgumentException(
                    "A hierarchy of contexts has one cluster, so its levels need the same @EmbeddedTideline: keep it on the topmost class alone.");
        }
        return context.getBean(BEAN, TestCluster.class);
    }

    private TestCluster startIn(ConfigurableApplicationContext context) {
        DefaultSingletonBeanRegistry beans = (DefaultSingletonBeanRegistry) context.getBeanFactory();
        TestCluster cluster = ClusterBuilder.ofAttributes(
                        wanted.nodes(), wanted.voters(), wanted.settings(), wanted.security(), wanted.users())
                .start();
        // Beans are destroyed in reverse order, so the application's clients can still flush and commit.
        beans.registerDisposableBean(BEAN, cluster::close);
        beans.registerSingleton(BEAN, cluster);
        beans.registerSingleton(ANNOTATION_BEAN, wanted);
        return cluster;
    }

    private Map<String, Object> propertiesOf(TestCluster cluster) {
        String user = wanted.connectAs();
        Map<String, Object> client = user.isEmpty() ? cluster.clientProperties() : cluster.clientProperties(user);
        Map<String, Object> all = new HashMap<>();
        all.put("tideline.client-file", (user.isEmpty() ? cluster.clientFile() : cluster.clientFile(user)).toString());
        for (String prefix : PREFIXES) {
            all.put(prefix + "bootstrap-servers", cluster.bootstrapServers());
            all.put(prefix + "security.protocol", wanted.security().name());
            client.forEach((name, value) -> all.put(prefix + "properties." + name, value));
        }
        return all;
    }
}
