# What every pod shares.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would set variables that begin with TAGDRIFT_
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: tagdrift
          image: tagdrift
          env:
            - {name: TAGDRIFT_CONFIG, value: /etc/tagdrift/tagdrift.toml}
          envFrom:
            - secretRef: {name: tagdrift, optional: true}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/tagdrift, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: settings
          configMap: {name: tagdrift}
        - name: scratch
          emptyDir: {}
