# Give a dated tag of Google's launcher image: --build-arg LAUNCHER_TAG=...
ARG LAUNCHER_TAG
FROM gcr.io/dataflow-templates-base/java17-template-launcher-base:${LAUNCHER_TAG}

COPY screed-dataflow.jar /template/

ENV FLEX_TEMPLATE_JAVA_MAIN_CLASS=dev.screed.pipeline.TemplateMain
ENV FLEX_TEMPLATE_JAVA_CLASSPATH=/template/screed-dataflow.jar

ENTRYPOINT ["/opt/google/dataflow/java_template_launcher"]
