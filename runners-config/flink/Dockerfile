# From the project's root: docker build -f runners-config/flink/Dockerfile pipeline/target
FROM flink:1.20-java17
COPY screed.jar /opt/screed/screed.jar
